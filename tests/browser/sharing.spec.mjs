// Links, files and Present mode.

import { readFile } from "node:fs/promises";
import { appIn, expect, test } from "./page.mjs";
import { read, upload } from "./support.mjs";

const DIVERGE = read("static/examples/diverge.cu");
const MARKUP = "<img src=x onerror=alert(1)>";

test("a link opens on the same line and mask in a fresh profile @firefox", async ({
  app,
  browser,
}) => {
  await app.goTo(2);
  await app.field("Warp", 2);
  await expect(app.picture).toHaveAttribute("aria-label", /^Warp 2/);
  await app.goTo(12);
  await app.expectMasks(["cccccccc", "22222222", "11111111"]);
  const link = await app.share();
  const told = await app.narration.textContent();

  const visitor = appIn(await browser.newPage());
  await visitor.open(link);
  await expect(visitor.narration).toHaveText(told);
  await visitor.expectMasks(["cccccccc", "22222222", "11111111"]);
  await expect(visitor.page.locator('.gutter-mask[data-line="9"] .running')).toHaveCount(16);
  await visitor.page.close();
});

test("links and examples leave the visitor's draft alone", async ({ app, page }) => {
  const link = await app.share();
  await app.type(DIVERGE.replace("v = 100", "v = 4242"));
  await page.goto(link);
  await expect(app.editor).toContainText("v = 100");
  await app.type(DIVERGE.replace("v = 100", "v = 5"));
  await app.menu("Examples", "A race");
  await page.locator("summary", { hasText: "Examples" }).click();
  await page.locator(".draft .item").last().click();
  await expect(app.editor).toContainText("v = 4242");
});

test("a cut-off link and a newer one say so", async ({ app, page }) => {
  const link = await app.share();
  await page.goto(link.slice(0, -40));
  await expect(page.getByRole("alert")).toContainText("cut off or damaged");
  await page.goto(link.replace("#1.", "#99."));
  await expect(page.getByRole("alert")).toContainText("newer Warpscope");
});

test("markup in a note, a file name and output stays text", async ({ app, page, browser }) => {
  const source = DIVERGE.replace("cudaDeviceSynchronize();", `$& printf("${MARKUP}");`);
  await page.getByLabel("Open a file…").setInputFiles(upload(`${MARKUP}.cu`, source));
  await expect(app.output).toContainText(MARKUP);
  const visitor = appIn(await browser.newPage());
  await visitor.open(await app.share(MARKUP));
  for (const place of [".note", ".code .tab", ".output"]) {
    await expect(visitor.page.locator(place)).toContainText(MARKUP);
  }
  await expect(visitor.page.locator("img[src=x]")).toHaveCount(0);
  await visitor.page.close();
});

test("a dropped file opens, and source and picture download", async ({ app, page }) => {
  const source = DIVERGE.replace("v = 100", "v = 77");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "mine.cu"));
    return transfer;
  }, source);
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await expect(app.editor).toContainText("v = 77");
  const download = async (item) => {
    const [file] = await Promise.all([page.waitForEvent("download"), app.menu("More", item)]);
    return [file.suggestedFilename(), await readFile(await file.path())];
  };
  expect((await download("Download the source")).map(String)).toEqual(["mine.cu", source]);
  const [, picture] = await download("Save the picture");
  expect(picture.toString("latin1", 1, 4)).toBe("PNG");
  expect(picture.length).toBeGreaterThan(10_000);
});

test("Present mode has large type, and a clicker steps it", async ({ app, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await app.goTo(2);
  await app.menu("More", "Present");
  await page.keyboard.press("PageDown");
  await expect(app.narration).toContainText("8 lanes run v = 100");
  await expect(page.locator(".marks .barrier")).toHaveCount(0);
  const smallest = await page.locator(".app *").evaluateAll((all) => {
    const hasText = (element) =>
      element.checkVisibility() && [...element.childNodes].some((node) => node.nodeValue?.trim());
    const fontSize = (element) => parseFloat(getComputedStyle(element).fontSize);
    return Math.min(...all.filter(hasText).map(fontSize));
  });
  expect(smallest).toBeGreaterThanOrEqual(24);
  await page.keyboard.press("Escape");
  await expect(page.locator("header")).toBeVisible();
});

test("a link made on this computer says so", async ({ app, page }) => {
  await app.press("Share");
  await expect(page.locator("dialog")).toContainText("works only on this computer");
});

/** Opens the page's link in a fresh profile, and expects the same moment there. */
async function expectSameMoment(app, browser, alter = (link) => link) {
  const link = await app.share();
  const visitor = appIn(await browser.newPage());
  await visitor.page.goto(alter(link));
  await expect(visitor.position).toHaveText(await app.position.textContent());
  await expect(visitor.narration).toHaveText(await app.narration.textContent());
  return visitor;
}

test("a link made by cycle opens at that cycle, with spaces in it too", async ({
  app,
  page,
  browser,
}) => {
  await app.goTo(2);
  await page.getByLabel("Unit of a step").selectOption("by cycle");
  await page.getByLabel("Moment").fill("23");
  await expect(app.position).toContainText("cycle 23 of");
  await page.waitForTimeout(300);
  const wrapped = (link) => `${link.slice(0, 200)}    ${link.slice(200)}`;
  const visitor = await expectSameMoment(app, browser, wrapped);
  await visitor.page.close();
});

test("a link made after one of two compared runs has ended opens there", async ({
  app,
  browser,
}) => {
  await app.type(`__global__ void k() {
    int n = 0;
#if __CUDA_ARCH__ < 700
    for (int i = 0; i < 5; i++) n++;
#endif
}
int main() { k<<<1, 1>>>(); }`);
  await app.press("Compare");
  await expect(app.position).toContainText(/of \d\d/);
  await app.goTo(9);
  const visitor = await expectSameMoment(app, browser);
  await visitor.page.close();
});

test("a moment in a header opens on the header", async ({ app, page, browser }) => {
  await page
    .getByLabel("Open a file…")
    .setInputFiles([
      upload("a.cu", '#include "k.cuh"\nint main() { k<<<1, 1>>>(); }'),
      upload("k.cuh", "__global__ void k() {\n    int a = 1;\n    int b = 2;\n}"),
    ]);
  await expect(app.position).toContainText("of 3");
  await app.goTo(2);
  const visitor = await expectSameMoment(app, browser);
  await expect(visitor.page.locator(".cm-line.current-line")).toContainText("int b = 2");
  await visitor.page.close();
});

test("a note can be dismissed, and stays out of the receiver's links", async ({ app, page }) => {
  await page.goto(await app.share("Look at lane 3"));
  await expect(page.locator(".note")).toContainText("Look at lane 3");
  await app.press("Share");
  await expect(page.getByLabel("A note to show")).toHaveValue("");
  await app.press("Close");
  await app.press("Dismiss");
  await expect(page.locator(".note")).toHaveCount(0);
});

test.describe("Present at 1280 x 720", () => {
  test.use({ viewport: { width: 1280, height: 720 } });
  const heightOf = async (locator) => (await locator.boundingBox()).height;

  test("leaves room for the picture in a lesson and in Compare", async ({ app, page }) => {
    await app.press("Compare");
    await app.menu("More", "Present");
    expect(await heightOf(app.picture)).toBeGreaterThan(340);
    expect((await app.picture.boundingBox()).width).toBeGreaterThan(600);
    await expect(page.locator(".outcome").first()).toBeInViewport({ ratio: 1 });
    await page.goto("./?lesson=03-divergence");
    await page.locator(".prediction button").first().click();
    await app.menu("More", "Present");
    expect(await heightOf(app.picture)).toBeGreaterThan(500);
    expect(await heightOf(page.locator(".editor"))).toBeGreaterThan(400);
  });

  test("follows the code after a keystroke", async ({ app, page }) => {
    const lines = Array.from({ length: 40 }, (_, line) => `    n += ${line};\n`).join("");
    await app.type(`__global__ void k(int n) {\n${lines}}\nint main() { k<<<1, 1>>>(0); }\n`);
    await expect(app.position).toContainText("of 41");
    await app.goTo(1);
    await app.menu("More", "Present");
    await page.locator(".cm-line", { hasText: "n += 1;" }).click();
    await page.keyboard.press("End");
    await page.keyboard.type(" ");
    await page.waitForTimeout(400);
    for (let step = 0; step < 30; step++) await page.keyboard.press("PageDown");
    await expect(page.locator(".cm-line.current-line")).toContainText("n += 30;");
    await expect(page.locator(".cm-line.current-line")).toBeInViewport();
  });
});

// Links, files and Present mode.

import { readFile } from "node:fs/promises";
import { appIn, expect, test } from "./page.mjs";
import { read } from "./support.mjs";

const DIVERGE = read("static/examples/diverge.cu");
const MARKUP = "<img src=x onerror=alert(1)>";

async function share(app, note = "") {
  await app.press("Share");
  await app.page.getByLabel("A note to show").fill(note);
  await expect(app.page.locator("dialog")).toContainText("works only on this computer");
  const link = await app.page.getByLabel("Link", { exact: true }).inputValue();
  await app.press("Close");
  return link;
}

test("a link opens on the same line and mask in a fresh profile", async ({ app, browser }) => {
  await app.goTo(2);
  await app.field("Warp", 2);
  await expect(app.picture).toHaveAttribute("aria-label", /^Warp 2/);
  await app.goTo(12);
  await app.expectMasks(["cccccccc", "22222222", "11111111"]);
  const [link, told] = [await share(app), await app.narration.textContent()];

  const visitor = appIn(await browser.newPage());
  await visitor.open(link);
  await expect(visitor.narration).toHaveText(told);
  await visitor.expectMasks(["cccccccc", "22222222", "11111111"]);
  await expect(visitor.page.locator('.gutter-mask[data-line="9"] .running')).toHaveCount(16);
  await visitor.page.close();
});

test("links and examples leave the visitor's draft alone", async ({ app, page }) => {
  const link = await share(app);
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
  const link = await share(app);
  await page.goto(link.slice(0, -40));
  await expect(page.getByRole("alert")).toContainText("cut off or damaged");
  await page.goto(link.replace("#1.", "#99."));
  await expect(page.getByRole("alert")).toContainText("newer Warpscope");
});

test("markup in a note, a file name and output stays text", async ({ app, page, browser }) => {
  const source = DIVERGE.replace("cudaDeviceSynchronize();", `$& printf("${MARKUP}");`);
  await page
    .getByLabel("Open a file…")
    .setInputFiles({ name: `${MARKUP}.cu`, mimeType: "text/plain", buffer: Buffer.from(source) });
  await expect(app.output).toContainText(MARKUP);
  const visitor = appIn(await browser.newPage());
  await visitor.open(await share(app, MARKUP));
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
    const hasText = (it) =>
      it.checkVisibility() && [...it.childNodes].some((node) => node.nodeValue?.trim());
    return Math.min(...all.filter(hasText).map((it) => parseFloat(getComputedStyle(it).fontSize)));
  });
  expect(smallest).toBeGreaterThanOrEqual(24);
  await page.keyboard.press("Escape");
  await expect(page.locator("header")).toBeVisible();
});

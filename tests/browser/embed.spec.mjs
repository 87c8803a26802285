// The page in an iframe on another origin.

import { expect, test } from "./page.mjs";
import { COURSE, DIST, embed, listen, programs, read, SITE, staticHost } from "./support.mjs";

const DIVERGE = read("static/examples/diverge.cu");
const messages = (page) => page.evaluate(() => window.messages);

test("every program prints what an H100 prints", async ({ page }) => {
  const { load } = await embed(page);
  const core = programs("tests/conformance/run/core");
  expect(core).toHaveLength(42);
  const cpp = programs("tests/conformance/run/cpp");
  expect(cpp).toHaveLength(14);
  const others = ["tests/conformance/run/modern", "tests/programs", "tests/programs/gpu"];
  for (const { name, source, output } of [...core, ...cpp, ...others.flatMap(programs)]) {
    expect(await load(source), name).toMatchObject({ stdout: output, findings: [], exit_code: 0 });
  }
});

for (const sandbox of [undefined, "allow-scripts allow-same-origin", "allow-scripts"]) {
  test(`an embed runs and steps with sandbox ${sandbox} @firefox`, async ({ page }) => {
    const { load, frame } = await embed(page, { sandbox });
    const report = await load(read("static/examples/lock.cu"), { gpu: "gtx1080" });
    expect(report.findings.map((finding) => finding.kind)).toEqual(["deadlock"]);
    expect((await load("int main() { x; }")).diagnostics[0].line).toBe(1);
    await load(DIVERGE);
    await expect(frame.locator(".position")).toContainText("of 19");
    expect(await page.evaluate(() => document.activeElement.tagName)).toBe("BODY");
    await frame.getByLabel("Moment").fill("2");
    await expect(frame.locator(".groups .mask").first()).toHaveAttribute("data-mask", "11111111");
    expect(await messages(page)).toContainEqual({ subject: "lti.frameResize", height: 670 });
  });
}

test("a load cancels the run before it, and only the parent is heard", async ({ page }) => {
  const { load } = await embed(page);
  const printing = (text) => `int main() { printf("${text}"); }`;
  await page
    .frames()[1]
    .evaluate((source) => postMessage({ warpscope: "load", source }, "*"), printing("stranger"));
  await page.waitForTimeout(500);
  await page.evaluate(() =>
    window.send({ warpscope: "load", source: "int main() { for (long i = 1; i; i++); }" }),
  );
  await load(printing("parent"));
  const results = (await messages(page)).filter((message) => message.warpscope === "result");
  expect(results.map((result) => result.report.stdout)).toEqual(["parent"]);
});

test("an embed pauses off screen and when its slide is left", async ({ page }) => {
  const { load, frame } = await embed(page);
  const position = frame.locator(".position");
  await load(DIVERGE);
  await expect(position).toHaveText("step 2 of 19");
  await page.locator("iframe").evaluate((element) => {
    element.style.marginTop = "3000px";
  });
  await page.waitForTimeout(500);
  const before = await position.textContent();
  await page.waitForTimeout(2200);
  expect([await position.textContent(), await page.evaluate(() => scrollY)]).toEqual([before, 0]);
  await page.locator("iframe").scrollIntoViewIfNeeded();
  await expect(position).not.toHaveText(before);
  await page.evaluate(() => window.send("slide:stop"));
  await expect(frame.locator("button.play")).toHaveText("Play");
});

test("the Embed dialog's iframe shows what was chosen", async ({ app, page }) => {
  await app.goTo(3);
  await app.menu("More", "Embed");
  for (const option of ["Output", "Read-only", "Play at once", "Start at this moment"]) {
    await page.getByRole("checkbox", { name: option }).click();
  }
  await expect(page.frameLocator(".preview").locator(".position")).toHaveText("step 3 of 19");
  const html = await page.getByLabel("HTML").inputValue();
  await page.goto(COURSE);
  await page.setContent(html);
  const frame = page.frameLocator("iframe");
  await expect(frame.locator(".narration")).toContainText("8 lanes run v = 100");
  await expect(frame.locator(".info")).toHaveCount(0);
  await expect(frame.getByLabel("CUDA source")).toHaveAttribute("aria-readonly", "true");
  await expect(frame.getByRole("link", { name: "Open in Warpscope" })).toHaveAttribute(
    "href",
    /#1\./,
  );
});

test("embed.js brings ten code blocks to life", async ({ page }) => {
  await page.goto(COURSE);
  const block = `<pre class="warpscope">${DIVERGE.replaceAll("<", "&lt;")}</pre>`;
  await page.setContent(`${block.repeat(10)}<script src="${SITE}embed.js"></script>`);
  await expect(page.locator("iframe")).toHaveCount(10);
  for (const frame of await page.locator("iframe").all()) {
    await frame.scrollIntoViewIfNeeded();
    await expect(frame.contentFrame().locator(".position")).toContainText("of 19");
  }
});

test("the example course page plays", async ({ page }) => {
  await page.goto("course.html");
  await expect(page.frameLocator("iframe").first().locator(".narration")).toContainText("lanes");
});

const KERNEL = "__global__ void fill(int *out) { out[threadIdx.x] = 7; }";

test("the wheel scrolls the course page wherever the pointer is on a playing embed", async ({
  page,
}) => {
  const { load, frame } = await embed(page);
  await page.evaluate(() => document.body.style.setProperty("height", "4000px"));
  await load(
    `__global__ void k(int n) {\n${"    n++;\n".repeat(300)}}\nint main() { k<<<1, 1>>>(0); }`,
  );
  await expect(frame.locator("button.play")).toHaveText("Pause");
  for (const pane of [".stage .picture", ".editor"]) {
    await page.evaluate(() => scrollTo(0, 0));
    await frame.locator(pane).hover();
    await page.mouse.wheel(0, 120);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
  }
});

for (const [width, height] of [
  [700, 670],
  [360, 670],
  [360, 400],
  [1000, 320],
  [900, 1000],
]) {
  test(`an embed of ${width} x ${height} has its code and controls in sight`, async ({ page }) => {
    await page.setViewportSize({ width: 1100, height: 1100 });
    const { load, frame } = await embed(page, { width, height });
    await load(DIVERGE);
    await expect(frame.locator(".cm-line.current-line")).toBeInViewport();
    await expect(frame.locator("button.play")).toBeInViewport({ ratio: 1 });
    expect(await frame.locator("html").evaluate((html) => html.scrollHeight)).toBe(height);
    await frame.getByRole("button", { name: "Results" }).click();
    await expect(frame.locator(".info")).toBeInViewport({ ratio: 0.99 });
  });
}

test("embed.js sizes an iframe that it did not make, however late it comes", async ({ page }) => {
  const { load, frame } = await embed(page, { width: 700, height: 670 });
  await load(DIVERGE);
  await page.addScriptTag({ url: `${SITE}embed.js` });
  await expect(page.locator("iframe")).toHaveCSS("height", "1250px");
  await expect(frame.locator(".panel.info")).toBeVisible();
});

test("the launch form cannot change a read-only embed", async ({ page }) => {
  const { load, frame } = await embed(page, { url: `${SITE}?embed&readonly` });
  await load(KERNEL);
  await expect(frame.getByLabel("Threads")).toBeDisabled();
  await expect(frame.getByRole("button", { name: "Write it as main()" })).toHaveCount(0);
});

test("a bare kernel runs on WebGPU too", async ({ page }) => {
  const { load } = await embed(page);
  expect((await load(KERNEL, { backend: "webgpu" })).stdout).toContain("out[0] = 7");
});

test("a sandboxed embed from a server without CORS says what it needs", async ({ page }) => {
  const host = await listen(staticHost(DIST, "/"));
  await page.goto(COURSE);
  await page.setContent(`<iframe sandbox="allow-scripts" src="${host}?embed"></iframe>`);
  await expect(page.frameLocator("iframe").getByText("Access-Control-Allow-Origin")).toBeVisible();
});

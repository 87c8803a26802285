// Editing, playing and stepping through the warp and block views.

import { expect, test } from "./page.mjs";
import { read } from "./support.mjs";

const DIVERGE = read("static/examples/diverge.cu");

test("the page opens playing, and pauses", async ({ app, page }) => {
  await expect(app.narration).toContainText("is true for 8 lanes and false for 24");
  await app.press("Pause");
  const position = await app.position.textContent();
  await page.waitForTimeout(1500);
  await expect(app.position).toHaveText(position);
});

test("a split shows in the masks, the gutter and the narration", async ({ app, page }) => {
  await app.goTo(2);
  await app.press("Step");
  await app.expectMasks(["11111111", "eeeeeeee"]);
  await expect(app.narration).toHaveText(
    "8 lanes run v = 100. The other 24 wait at line 8, so this step uses 25% of the warp.",
  );
  await expect(page.locator('.gutter-mask[data-line="6"] .running')).toHaveCount(8);
  await expect(page.locator('.gutter-mask[data-line="8"] .waiting')).toHaveCount(24);
});

test("going back rewinds the variables", async ({ app, page }) => {
  const laneThree = page
    .locator(".variables tr", { has: page.locator('th[title="v"]') })
    .locator("td")
    .nth(3);
  await app.goTo(10);
  await expect(laneThree).toHaveText("9");
  await app.key("ArrowLeft");
  await expect(laneThree).toHaveText("6");
  await app.expectMasks(["cccccccc", "22222222", "11111111"]);
});

test("the barrier fills warp by warp, and opens", async ({ app, page }) => {
  await app.goTo(12);
  for (const arrived of [32, 64, 96, 128]) {
    await app.key("ArrowRight");
    await expect(app.tally).toHaveText(`Barrier on line 12: ${arrived} of 128 threads arrived`);
    await expect(page.locator(".track", { hasText: "at the barrier" })).toHaveCount(arrived / 32);
  }
  await app.key("ArrowRight");
  await expect(app.narration).toContainText("the barrier opens and all 4 warps go on");
});

test("a lockstep GPU has a stack, and counts warps", async ({ app, page }) => {
  await app.goTo(13);
  await page.getByLabel("Simulated GPU").selectOption({ label: "GTX 1080 (lockstep)" });
  await expect(app.tally).toContainText("of 4 warps arrived");
  await app.goTo(3);
  await expect(page.locator(".groups h2")).toContainText("Reconvergence stack");
  await app.expectMasks(["11111111", "eeeeeeee", "ffffffff"]);
});

test("lanes that break out of nested loops wait after each", async ({ app }) => {
  await app.example("Nested loops", "int n = threadIdx.x + 4");
  await app.goTo(34);
  // Lanes 0, 2, 4, 6 and 8 hold 2 × 2 to 2 × 6, and lane 5 holds 3 × 3.
  await app.expectMasks(["fffffe8a", "00000155", "00000020"]);
  await expect(app.narration).toContainText("1 waits at line 12 and 5 wait at line 15");
});

test("a partial warp with an early return", async ({ app }) => {
  await app.example("A partial warp", "All 20 lanes");
  await app.expectMasks(["000fffff"]);
  await app.goTo(3);
  await expect(app.narration).toContainText("8 lanes return, and so leave the kernel");
  await app.press("Step");
  await app.expectMasks(["00000fff"]);
  await expect(app.narration).toContainText("8 have exited and 12 have no thread");
});

for (const [event, step] of [
  ["split", 2],
  ["merge", 11],
  ["release", 16],
]) {
  test(`a ${event} has frames in between`, async ({ app, page }) => {
    await app.goTo(step);
    await page.waitForTimeout(800);
    const seen = await page.evaluate(async () => {
      const canvas = document.querySelector(".stage canvas");
      const runner = document.querySelector(".watched .runner");
      const pictures = new Set();
      const places = new Set();

      document.querySelector("button.step").click();
      for (const start = performance.now(); performance.now() - start < 1200; ) {
        pictures.add(canvas.toDataURL());
        places.add(getComputedStyle(runner).left);
        await new Promise(requestAnimationFrame);
      }
      return { pictures: pictures.size, places: places.size };
    });
    // A jump would give two of each.
    expect(seen.pictures).toBeGreaterThan(4);
    expect(seen.places).toBeGreaterThan(4);
  });
}

test("keys go to the next split, to a line, and to a breakpoint", async ({ app, page }) => {
  await app.goTo(3);
  await app.key("Shift+ArrowRight");
  await expect(app.position).toHaveText("step 7 of 19");
  await page.locator(".cm-line", { hasText: "cell[t] = v" }).click();
  await page.keyboard.press("Control+Enter");
  await expect(app.position).toHaveText("step 12 of 19");
  await page.locator(".cm-line", { hasText: "out[t] =" }).click();
  await page.keyboard.press("F9");
  await page.getByLabel("Speed").selectOption({ label: "16×" });
  await app.press("Play");
  await expect(app.position).toHaveText("step 18 of 19");
  await expect(page.locator("button.play")).toHaveText("Play");
  await page.locator(".cm-line", { hasText: "cudaDeviceSynchronize" }).click();
  await page.keyboard.press("Control+Enter");
  await expect(app.narration).toContainText("This warp never runs line 20.");
});

test("an edit keeps the moment, and a broken one keeps the picture", async ({ app, page }) => {
  await app.goTo(3);
  await page.locator(".cm-line", { hasText: "if (t % 4 == 0)" }).click();
  await page.keyboard.press("End");
  for (let left = 0; left < " == 0) {".length; left++) await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Backspace");
  await expect(page.locator(".errors")).toContainText("Line 5");
  await expect(page.locator(".stale-mark")).toBeVisible();
  await app.expectMasks(["11111111", "eeeeeeee"]);
  await page.keyboard.type("8");
  await app.expectMasks(["01010101", "fefefefe"]);
  await expect(page.locator(".stale-mark")).toHaveCount(0);
});

test("the editor completes and explains builtins", async ({ app, page }) => {
  await page.getByText("__syncthreads").first().hover();
  await expect(page.locator(".cm-tooltip-hover")).toContainText("void __syncthreads()");
  await app.type("__shfl_");
  await page.keyboard.type("do");
  await expect(page.getByRole("option").filter({ hasText: "__shfl_down_sync" })).toBeVisible();
});

test("any warp of a million threads can be picked", async ({ app, page }) => {
  await app.example("A million threads", "int i = blockIdx.x");
  await app.field("Block", 4095);
  await expect(page.locator(".legend")).toBeVisible();
  await app.press("Warp");
  await expect(page.locator(".block h2")).toContainText("Block 4095");
  await app.field("Warp", 7);
  await expect(app.picture).toHaveAttribute("aria-label", /^Warp 7/);
  await app.goTo(2);
  await app.press("Variables");
  await expect(page.locator(".variables")).toContainText("1048575");
});

test("a number being typed survives the steps that play meanwhile", async ({ app, page }) => {
  await page.getByLabel("Warp", { exact: true }).fill("3");
  await expect(app.position).toHaveText("step 3 of 19");
  await page.keyboard.press("Enter");
  await expect(app.picture).toHaveAttribute("aria-label", /^Warp 3/);
});

test("an endless loop can be stopped, and the page stays alive", async ({ app }) => {
  await app.type(DIVERGE.replace("v = 100;", "for (size_t i = 1; i; i++) v++;"));
  await app.press("Stop");
  await expect(app.status).toContainText("Keep going");
  await app.type(DIVERGE.replace("% 4 == 0", "% 2 == 0"));
  await expect(app.position).not.toContainText(",");
  await app.goTo(3);
  await app.expectMasks(["55555555", "aaaaaaaa"]);
});

test("a draft survives a reload, and one that killed the tab waits", async ({
  app,
  page,
  context,
}) => {
  await app.type(DIVERGE.replace("v = 100", "v = 4242"));
  await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage))).toContain("4242");
  await page.reload();
  await expect(app.editor).toContainText("v = 4242");
  await expect(app.position).toContainText("step");

  await app.type(DIVERGE.replace("v = 100;", "for (size_t i = 1; i; i++) v++;"));
  await expect(app.status).toContainText("Running");
  // A tab that dies gets no event, so its storage stays as it is at this instant.
  const afterCrash = await context
    .browser()
    .newContext({ storageState: await context.storageState() });
  const reopened = await afterCrash.newPage();
  await reopened.goto(page.url());
  await expect(reopened.locator(".status")).toContainText("Not run yet");
  await expect(reopened.getByLabel("CUDA source")).toContainText("size_t i");
  await afterCrash.close();
});

for (const width of [360, 800]) {
  test(`at ${width} px the picture is first and nothing sticks out`, async ({ app, page }) => {
    await page.setViewportSize({ width, height: 740 });
    await expect(app.picture).toBeInViewport({ ratio: 0.9 });
    await expect(page.locator("button.step")).toBeInViewport({ ratio: 1 });
    for (const title of ["Examples", "Settings", "More"]) {
      await page.locator("summary", { hasText: title }).click();
      await expect(page.locator("details[open] .sheet")).toBeInViewport({ ratio: 1 });
      await page.keyboard.press("Escape");
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

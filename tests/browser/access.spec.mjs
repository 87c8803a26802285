// The page without a pointer, without sight, without colour and without motion.

import AxeBuilder from "@axe-core/playwright";
import { button, expect, test } from "./page.mjs";
import { embed, read, SITE } from "./support.mjs";

const SLOW = { timeout: 60_000 };
const KERNEL = "__global__ void twice(float *x, int n) {\n    x[threadIdx.x] *= n;\n}\n";
const WRITES_A_PICTURE = `#include <cstdio>
int main() {
    fopen("missing.txt", "r");
    fprintf(fopen("out.pgm", "w"), "P5 2 1 255\\nAz");
    fprintf(stderr, "done");
}`;
const FAR_TOO_LARGE = `#define N 16384
__global__ void sums(int *out) {
    int sum = 0;
    for (int k = 0; k < N; k++) sum += k * threadIdx.x;
    if (blockIdx.x + threadIdx.x == 0) *out = sum;
}
__managed__ int out;
int main() { sums<<<N * 64, 256>>>(&out); }`;

/** Checks WCAG A and AA once `selector` is on show. */
async function audit(page, selector) {
  await expect(page.locator(selector).first()).toBeVisible();
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
  const { violations } = await new AxeBuilder({ page }).withTags(tags).analyze();
  const found = violations.flatMap((rule) => rule.nodes.map((node) => `${rule.id} ${node.target}`));
  expect.soft(found, `with ${selector}`).toEqual([]);
}

/** Presses Tab until `target` has the focus, and then `key`. */
async function tabTo(page, target, key) {
  await expect(target).toBeVisible();
  for (let tabs = 0; tabs < 80; tabs++) {
    if (await target.evaluate((element) => element.matches(":focus"))) break;
    await page.keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
  if (key) await page.keyboard.press(key);
}

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 1440],
  ["light", 360],
]) {
  test.describe(`axe, in the ${colorScheme} theme at ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 900 }, reducedMotion: "reduce" });

    test("views, menus and dialogs", async ({ app, page }) => {
      await app.goTo(8);
      await expect(page.locator(".welcome")).toBeVisible();
      await audit(page, ".groups");
      await page.locator(".groups button:enabled").first().click();
      await audit(page, ".why");
      await app.key("Escape");
      await app.press("Variables");
      const views = {
        Data: "[data-view=data] .chart",
        Flow: "[data-view=flow] .chart",
        Speed: ".speed table",
        Timeline: "[data-view=timeline] .chart",
        GPU: ".occupancy .picture",
        Memory: ".cells",
        Profile: ".profile",
        "My GPU": ".real",
      };
      for (const [view, selector] of Object.entries(views)) {
        await app.press(view);
        await audit(page, selector);
      }
      await app.press("Run on my GPU");
      await audit(page, ".times");
      await app.press("Warp");
      for (const title of ["Lessons", "Examples", "Settings", "More"]) {
        await page.locator("summary", { hasText: title }).click();
        await audit(page, ".menu[open]");
        await app.key("Escape");
      }
      for (const item of ["Embed", "Keys and terms"]) {
        await app.menu("More", item);
        await audit(page, "dialog");
        await page.keyboard.press("Escape");
      }
      await app.press("Share");
      await audit(page, "dialog");
      await page.keyboard.press("Escape");
      await app.menu("More", "Present");
      await audit(page, ".presenting");
    });

    test("a chosen cell, streams, pinned runs and compared views", async ({ app, page }) => {
      await app.menu("Examples", "Four streams");
      await expect(app.picture).toHaveAccessibleName(/stream/i);
      await audit(page, "[data-view=timeline] .chart");
      await app.menu("Examples", "Multiplying matrices");
      await expect(app.picture).toHaveAccessibleName(/48 rows × 48/);
      await app.press("End of launch");
      await page.getByLabel("Arrays on show").selectOption({ index: 1 });
      await page.getByLabel("Array", { exact: true }).selectOption({ index: 1 });
      await app.field("Index", 5);
      await audit(page, "[aria-label='Row width']");
      await app.press("Speed");
      await app.press("Pin this run");
      await audit(page, ".speed table");
      await app.press("Profile");
      await audit(page, ".profile table");
      await app.press("Compare");
      for (const view of ["Data", "Flow", "Memory", "GPU", "Speed", "Profile", "Timeline"]) {
        await app.press(view);
        await audit(page, ".side + .side :is(.picture, table)");
      }
    });

    test("input, written files, offers of help and drafts", async ({ app, page }) => {
      await app.type(WRITES_A_PICTURE);
      await page.getByText("Input: a file is missing").click();
      await page.getByRole("button", { name: /^Output/ }).click();
      await audit(page, ".written img");
      await app.type('int main() { puts("hello"); }');
      await page.getByText("1 thing to change for nvcc").click();
      await audit(page, ".warnings");
      await app.type("a[i] = b[i] * 3;");
      await audit(page, ".offers");
      await app.type(FAR_TOO_LARGE);
      await audit(page, ".scale-down");
      await app.type("__global__ void tenth(float *x) { x[threadIdx.x] *= 0.1; }");
      await app.press("My GPU");
      await app.press("Run on my GPU");
      await audit(page, ".refusal");
      await page.locator("summary", { hasText: "Examples" }).click();
      await audit(page, ".draft");
      await app.press("Rename tenth");
      await audit(page, ".draft input");
      await app.key("Escape");
      await app.type(`__global__ void idle() {}
        int main() { idle<<<1, 1>>>(); for (int i = 0; i < 40; i++) printf("%200d\\n", i); }`);
      await expect(app.output).toContainText("39");
      await app.press("Run on my GPU");
      await audit(page, ".real .printed");
    });

    test("findings, Compare, errors and the launch form", async ({ app, page }) => {
      await app.type(read("static/examples/grid_barrier.cu"));
      await page.getByLabel("Simulated GPU").selectOption({ label: "Mini (4 SMs)" });
      await audit(page, ".chain");
      await app.type(read("static/examples/race.cu"));
      await app.press("Prove it");
      await audit(page, ".outcome .bad");
      await app.press("Compare");
      await app.type(KERNEL);
      await app.press("Variables");
      await audit(page, ".launch");
      await page.locator(".cm-line").last().click();
      await page.keyboard.type("oops");
      await audit(page, ".stale-mark");
    });

    test("a lesson, and one in an embed", async ({ app, page }) => {
      await app.menu("Lessons", "The whole course");
      await audit(page, ".course-page");
      await page.getByRole("link", { name: "1. Threads, warps and blocks" }).click();
      await audit(page, ".lesson img");
      for (let step = 1; step < 3; step++) await app.press("Next");
      await audit(page, ".prediction.open");
      await page.locator(".prediction button").first().click();
      await audit(page, ".prediction .wrong");
      for (let step = 1; step < 5; step++) await app.press("Next");
      await app.press("Hint");
      await app.press("Check my answer");
      await page.getByText("Show a solution").click();
      await audit(page, ".goals .wrong");
      await app.press("Hand in");
      await page.getByLabel("Your name").fill("Ada");
      await audit(page, "dialog .copyable");
      await page.goto("./?embed&lesson=16-reduction");
      await page.locator(".prediction button").first().click();
      await audit(page, ".embedded .legend");
    });

    test("a challenge, formulas and the lesson editor", async ({ app, page }) => {
      test.slow();
      await page.goto("./?lesson=challenge-reduction");
      await expect(page.locator(".ladder")).toBeVisible(SLOW);
      await app.type(read("static/lessons/challenge-reduction/silver.cu"));
      await app.press("Check my answer");
      await expect(page.locator(".verdict")).toContainText("Silver", SLOW);
      await audit(page, ".ladder .earned");
      await app.press("Edit");
      const lesson = "# Sums\n\n## One\n\nHere $c_i = a_i + b_i$, and ![a figure](missing.svg).";
      await page.getByLabel("Text of the file").fill(lesson);
      await expect(page.locator(".authoring .problems")).toContainText("missing.svg");
      await audit(page, ".lesson math");
    });
  });

  if (width === 360) continue;
  test(`paths and stalls differ for colour-blind viewers in the ${colorScheme} theme`, async ({
    app,
  }) => {
    const { page } = app;
    await page.emulateMedia({ colorScheme });
    const paths = [0, 1, 2, 3, 4, 5, 6].map((path) => `path-${path}`);
    const stalls = ["ready", "global", "shared", "wait", "pipe", "branch", "queue", "fence"];
    const states = ["issue", "barrier", ...stalls.map((stall) => `stall-${stall}`)];
    const devtools = await page.context().newCDPSession(page);
    for (const type of ["none", "protanopia", "deuteranopia", "tritanopia"]) {
      await devtools.send("Emulation.setEmulatedVisionDeficiency", { type });
      for (const names of [paths, states]) {
        const seen = await seenColours(page, names);
        for (const [first, colour] of seen.entries()) {
          for (let second = 0; second < first; second++) {
            const distance = Math.hypot(...colour.map((part, axis) => part - seen[second][axis]));
            // Four times the least difference that can be noticed in Oklab.
            const pair = `${names[first]} and ${names[second]}, ${type}`;
            expect.soft(distance, pair).toBeGreaterThan(0.08);
          }
        }
      }
    }
  });
}

/** The stylesheet's colours in Oklab, as a screenshot has them. */
async function seenColours(page, names) {
  await page.evaluate((names) => {
    const stops = names.map((name, at) => `var(--${name}) ${10 * at}px ${10 * at + 10}px`);
    document.body.style = `height: 10px; background: linear-gradient(90deg, ${stops})`;
    document.querySelector(".app").style.visibility = "hidden";
  }, names);
  const png = await page.screenshot({ clip: { x: 0, y: 0, width: 100, height: 10 } });
  return page.evaluate(
    async ([bytes, names]) => {
      const context = new OffscreenCanvas(100, 10).getContext("2d");
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return names.map((_, at) => {
        const [red, green, blue] = context.getImageData(10 * at + 5, 5, 1, 1).data;
        document.body.style.color = `oklab(from rgb(${red} ${green} ${blue}) l a b)`;
        return getComputedStyle(document.body).color.slice(6, -1).split(" ").map(Number);
      });
    },
    [[...png], names],
  );
}

test.describe("with reduced motion", () => {
  test.use({ reducedMotion: "reduce" });

  test("nothing plays unasked, and a step is drawn at once", async ({ app, page }) => {
    await expect(page.locator("button.play")).toHaveText("Play");
    await expect(page.locator(".runner").first()).toHaveCSS("transition-duration", "0s");
    const drawn = () => app.picture.locator("canvas").evaluate((canvas) => canvas.toDataURL());
    await page.evaluate(() => document.fonts.ready);
    const before = await drawn();
    await app.key("ArrowRight");
    await expect.poll(drawn, { intervals: [10] }).not.toBe(before);
    const first = await drawn();
    await page.waitForTimeout(500);
    expect(await drawn()).toBe(first);
  });

  test("each step is told, and each picture described", async ({ app, page }) => {
    await expect(app.narration).toHaveAttribute("aria-live", "polite");
    await app.goTo(3);
    await expect(app.picture).toHaveAccessibleName(
      "Warp 0, step 3: 8 lanes running line 6; 24 lanes next to run line 8.",
    );
    await app.press("GPU");
    await expect(app.picture).toHaveAccessibleName(/^Cycle \d+ on 132 SMs: 0 blocks waiting/);
    await expect(page.locator(".occupancy .picture")).toHaveAccessibleName(/^Sweep\. \d+: \d+/);
    await app.press("Memory");
    await expect(app.picture).toHaveAccessibleName(/^Memory\. .*out, global int/);
    await app.press("Compare");
    await expect(page.locator(".told[aria-live=polite]")).toHaveText([/lanes/, /lanes/]);
  });

  test("keys finish a lesson in an embed", async ({ page }) => {
    const { frame } = await embed(page, { url: `${SITE}index.html?embed&lesson=01-threads` });
    for (let step = 1; step < 7; step++) {
      await expect(frame.locator(".lesson .where")).toContainText(`step ${step} of`);
      // The way there leads through the editor.
      if (step === 3) await tabTo(page, frame.locator(".prediction button").first(), "Enter");
      if (step > 1) await expect(frame.locator(".lesson h2")).toBeFocused();
      await tabTo(page, button(frame, "Next"), "Enter");
    }
    await tabTo(page, button(frame, "Hint"), "Enter");
    await expect(frame.locator(".tip").first()).toBeInViewport();
    await tabTo(page, frame.getByLabel("CUDA source"), "ControlOrMeta+a");
    await page.keyboard.insertText(read("static/lessons/01-threads/solution.cu"));
    for (const key of ["Escape", "Shift+Tab", "Shift+Tab"]) await page.keyboard.press(key);
    await expect(button(frame, "Check my answer")).toBeFocused();
    await page.keyboard.press("Enter");
    await expect(frame.locator(".verdict")).toContainText("passes");
  });

  test("Tab passes through the editor, and indents once it is in use", async ({ app, page }) => {
    await tabTo(page, app.editor, "Tab");
    await expect(button(page, "Output")).toBeFocused();
    const line = page.locator(".cm-line").first();
    for (const key of ["Shift+Tab", "End", "Tab"]) await page.keyboard.press(key);
    await expect.poll(() => line.textContent()).toMatch(/^ {4}\S/);
    await button(page, "Output").focus();
    await line.click();
    await page.keyboard.press("Tab");
    await expect.poll(() => line.textContent()).toMatch(/^ {8}\S/);
  });

  test("menus and dialogs give the focus back", async ({ app }) => {
    const { page } = app;
    const more = page.locator("summary", { hasText: "More" });
    await tabTo(page, more, "Enter");
    await tabTo(page, button(page, "Present"), "Escape");
    await expect(more).toBeFocused();
    await page.keyboard.press("Enter");
    await tabTo(page, button(page, "Keys and terms"), "Enter");
    await expect(button(page.getByRole("dialog"), "Close")).toBeFocused();
    await page.keyboard.press("Escape");
    await expect(more).toBeFocused();
  });

  test("keys work the launch form and Compare", async ({ app, page }) => {
    await tabTo(page, app.editor, "ControlOrMeta+a");
    await page.keyboard.insertText(KERNEL);
    await page.keyboard.press("Escape");
    await tabTo(page, page.getByLabel("Value of n"), "7");
    await page.keyboard.press("Enter");
    await expect(app.output).toContainText("x[1] = 7");
    await tabTo(page, button(page, "Compare"), "Enter");
    const second = page.getByRole("group", { name: "Second run" });
    await tabTo(page, second.getByRole("img"), "ArrowRight");
    await expect(second.getByRole("img")).toHaveAccessibleName(/step 2/);
  });

  test("keys do what a click in a picture does", async ({ app, page }) => {
    await app.goTo(3);
    await app.press("Variables");
    await tabTo(page, page.getByLabel("Lane", { exact: true }), "ArrowDown");
    await page.keyboard.press("ArrowDown");
    await expect(page.locator("th.chosen")).toHaveText("1");
    await expect(page.locator("[aria-live] .why")).toContainText("line");
    await page.keyboard.press("Escape");
    await expect(page.locator(".why")).toHaveCount(0);

    await app.example("A million threads", "int i = blockIdx.x");
    await tabTo(page, button(page, "Why do blocks wait?"), "Enter");
    await expect(page.locator(".why")).toContainText("waiting for room on an SM");
    await app.press("Memory");
    await expect(app.picture).toHaveAccessibleName(/from 0:/);
    await tabTo(page, page.getByLabel("Array"), "ArrowDown");
    await app.field("Index", 500_000);
    await expect(page.locator(".caption")).toContainText("[500000] is");
    await expect(app.picture).toHaveAccessibleName(/from (499\d{3}|500000):/);

    await app.example("Hiding latency", "int i = blockIdx.x");
    await expect(page.locator(".occupancy .picture")).toHaveAccessibleName(/24: \d+/);
    await tabTo(page, page.getByLabel("Run of the sweep"), "ArrowDown");
    await expect(page.locator(".occupancy")).toContainText("8 blocks (16 warps)");
  });
});

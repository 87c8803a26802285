// What the page says is true of the moment, the run and the side that are on show.

import { expect, test } from "./page.mjs";
import { read, upload } from "./support.mjs";

const program = (name) => read(`tests/views/${name}.cu`);
const chart = (page) => page.locator(".occupancy .picture");

async function sweepBlockSize(app, source) {
  await app.type(source);
  await app.press("GPU");
  await expect(chart(app.page)).toBeVisible();
  await app.page.getByLabel("Sweep", { exact: true }).selectOption("block size");
  await expect(chart(app.page)).toHaveAccessibleName(/^Sweep. 8: .*1024: /);
}

test("a new visitor is welcomed, and an edit after the end plays again", async ({ app, page }) => {
  await expect(page.locator(".welcome")).toContainText("runs CUDA on a simulated GPU");
  await expect(page.locator(".welcome li")).toHaveText([/1 block/, /4 warps/, /32 threads/]);
  await page.getByLabel("Speed", { exact: true }).selectOption("16×");
  await expect(app.position).toHaveText("step 19 of 19");
  await page.getByLabel("Speed", { exact: true }).selectOption("0.25×");
  await page.locator(".cm-line", { hasText: "v = 100" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("7");
  await expect(app.narration).toContainText("8 lanes run v = 1007");
});

test.describe("paused", () => {
  test.use({ reducedMotion: "reduce" });

  test("a wrong point stays wrong once it is opened", async ({ app, page }) => {
    await sweepBlockSize(app, program("sweep_fixed_block_size"));
    const before = await chart(page).getAttribute("aria-label");
    expect(before).toMatch(/256: \d.*512: wrong/);
    await page.getByLabel("Run of the sweep").selectOption("at 512");
    await expect(app.status).toContainText("blocks of 512");
    await expect(chart(page)).toHaveAccessibleName(before);
    await page.getByLabel("Sweep", { exact: true }).selectOption("SM count");
    await page.getByLabel("Sweep", { exact: true }).selectOption("block size");
    await expect(chart(page)).toHaveAccessibleName(before);
  });

  test("a printed time makes no point wrong, and proves no race", async ({ app, page }) => {
    await sweepBlockSize(app, program("sweep_prints_its_time"));
    await expect(chart(page)).not.toHaveAccessibleName(/wrong/);
    await app.type(program("race_prints_its_time"));
    await app.press("Prove it");
    await expect(page.locator(".unproven")).toContainText("60 other schedules");
  });

  test("a sweep scales dynamic shared memory, and names what it leaves out", async ({
    app,
    page,
  }) => {
    await app.type(`__global__ void k(int *a) {
      extern __shared__ int s[];
      s[threadIdx.x] = 1;
      a[blockIdx.x * blockDim.x + threadIdx.x] = s[threadIdx.x];
    }
    int main() { int *a; cudaMalloc(&a, 768 * 4); k<<<12, 64, 64 * 4>>>(a); }`);
    await app.press("GPU");
    await page.getByLabel("Sweep", { exact: true }).selectOption("block size");
    await expect(chart(page)).toHaveAccessibleName(/128: [\d,]+; 256: [\d,]+\.$/);
    await expect(page.locator(".occupancy")).toContainText("Left out: 512, 1024.");
  });

  test("a point's scheduler use is that of its run, and its chart is in sight", async ({
    app,
    page,
  }) => {
    await page.setViewportSize({ width: 1280, height: 800 });
    await app.example("Hiding latency", "int i = blockIdx.x");
    await page.getByLabel("Measure").selectOption("Scheduler use");
    await expect(chart(page)).toHaveAccessibleName(/24: \d+%/);
    const use = Number((await chart(page).getAttribute("aria-label")).match(/24: (\d+)%/)[1]);
    await page.getByLabel("Run of the sweep").selectOption("at 24");
    await expect(page.locator(".occupancy")).toContainText(`Scheduler use is ${use}%`);
    // The picture is of one SM, and the curve of all four.
    const ownUse = async () => (await app.picture.getAttribute("aria-label")).match(/in (\d+)%/)[1];
    await expect.poll(async () => Math.abs((await ownUse()) - use)).toBeLessThan(4);
    const box = await chart(page).boundingBox();
    const footer = await page.locator("footer").boundingBox();
    expect(box.y + box.height).toBeLessThan(footer.y);
  });

  test("a proof gives a race its own values, and no other's effect", async ({ app, page }) => {
    await app.type(program("two_races"));
    await page.locator(".findings > li", { hasText: "flag" }).getByText("Prove it").click();
    const verdict = page.locator(".stage .verdict b");
    await expect(verdict).toContainText(
      /Thread 0 reads flag on line 9 as \d with seed 0, and as \d/,
    );
    await expect(verdict).not.toHaveText(/print different results\.$/);
  });

  test("Compare tells of both runs, and keeps the settings", async ({ app, page }) => {
    await app.type(read("static/examples/lock.cu"));
    await page.locator("summary", { hasText: "Settings" }).click();
    await app.field("SMs", 2);
    await app.press("Compare");
    const second = page.getByRole("group", { name: "Second run" });
    await expect(second.locator(".outcome b")).toHaveText("Does not finish: deadlock");
    await expect(second.locator("summary")).toHaveText("Settings, changed");
    await expect(page.locator(".info .scroll")).toContainText(
      /First runNo races.*Second rundeadlock/,
    );

    await app.type(
      read("static/examples/diverge.cu").replace("v = 100;", "for (size_t i = 1; i; i++) v++;"),
    );
    await expect(second.locator(".outcome b")).toContainText("Still running");
    await app.press("Stop");
    await expect(second.locator(".outcome b")).toContainText("Stopped before its end");
  });

  test("Memory stays with the watched block", async ({ app, page }) => {
    await app.type(program("three_launches"));
    await expect(app.output).toContainText("1999875");
    await app.press("Memory");
    await page.getByLabel("Launch", { exact: true }).selectOption("1: saxpy");
    await expect(app.narration).toContainText("int i = blockIdx.x");
    await app.field("Block", 3906);
    const window = /y, global float ?\*, from 999424:/;
    await expect(app.picture).toHaveAccessibleName(window);
    await page.getByLabel("Array", { exact: true }).selectOption("y");
    await app.field("Index", 5);
    await expect(app.picture).toHaveAccessibleName(/y, global float ?\*, from 0:/);
    await app.press("Step");
    await expect(app.picture).toHaveAccessibleName(window);
  });

  test("by cycle, a cell is told of as it is then", async ({ app, page }) => {
    await app.example("Hiding latency", "int i = blockIdx.x");
    await app.press("Memory");
    await page.getByLabel("Unit of a step").selectOption("by cycle");
    await app.key("End");
    await page.getByLabel("Array", { exact: true }).selectOption("x");
    await app.field("Index", 3071);
    await expect(page.locator(".caption")).toContainText(
      "x[3071] is 1, last written by thread 63 of block 47",
    );
    await page.getByLabel("Moment").fill("5");
    await expect(page.locator(".caption")).toContainText("x[3071] is 0, as the host");
  });

  test("Profile keeps a load and a store apart, and a barrier's wait on its line", async ({
    app,
    page,
  }) => {
    await app.type(program("transpose_16"));
    await app.press("Profile");
    await expect(page.locator(".profile .summary")).toContainText(
      "out[x * N + y] on line 7 is not coalesced",
    );
    await expect(page.locator(".profile tr", { hasText: "out[x" })).toContainText(
      "load 4.0, store 16.0",
    );

    await app.example("Coalescing", "int x = threadIdx.x");
    await app.press("Profile");
    const stalls = async (text) => {
      const cell = page.locator(".profile tbody tr", { hasText: text }).locator("td").last();
      return Number((await cell.textContent()).replaceAll(",", ""));
    };
    expect(await stalls("__syncthreads")).toBeGreaterThan(await stalls("}"));
  });

  test("a pin changes nothing by itself, on repeated lines too", async ({ app, page }) => {
    await app.type(read("static/examples/tiled_matmul.cu"));
    await app.press("Profile");
    await expect(page.locator(".profile tr", { hasText: "__syncthreads" })).toHaveCount(2);
    const lastRow = page.locator(".profile tbody tr").last();
    await expect(lastRow).toContainText("21}");
    await app.press("Pin this run");
    await app.type(`// Every line moves.\n${read("static/examples/tiled_matmul.cu")}`);
    await expect(lastRow).toContainText("22}");
    await expect(page.locator(".profile s")).toHaveCount(0);
  });

  test("findings, errors and steps in a header name it and open it", async ({ app, page }) => {
    const header = "__device__ void put(int *a) {\n    a[threadIdx.x + 1] = 1;\n}\n";
    const main = `#include "put.cuh"\n__global__ void k(int *a) {\n    put(a);\n}
int main() { int *a; cudaMalloc(&a, 128); k<<<1, 32>>>(a); cudaDeviceSynchronize(); }`;
    const open = (text) =>
      page
        .getByLabel("Open a file…")
        .setInputFiles([upload("main.cu", main), upload("put.cuh", text)]);
    const openTab = page.locator(".code .tab.open");

    await open(header);
    await expect(app.findings).toContainText("put.cuh, line 2");
    await app.press("Show me");
    await expect(openTab).toHaveText("put.cuh");
    await expect(app.narration).toContainText("In put.cuh, line 2:");
    await app.press("Back");
    await expect(openTab).toHaveText("main.cu");

    await open(header.replace("= 1", "= missing"));
    await page.locator(".errors button").click();
    await expect(openTab).toHaveText("put.cuh");
  });

  test("the block field shows the block that is on show", async ({ app, page }) => {
    await app.example("Blocks that wait", "");
    await app.field("Block", 19);
    await expect(app.narration).toContainText("never starts");
    await expect(page.getByLabel("Block", { exact: true })).toHaveValue("0");
  });

  test("the code can be read on a phone", async ({ app, page }) => {
    await page.setViewportSize({ width: 390, height: 844 });
    const size = await app.editor.evaluate((editor) => getComputedStyle(editor).fontSize);
    expect(Number.parseFloat(size)).toBeGreaterThanOrEqual(13);
  });
});

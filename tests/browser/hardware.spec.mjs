// The GPU, occupancy, memory and profile views. A picture's label holds what it draws.

import { expect, test } from "./page.mjs";
import { read } from "./support.mjs";

test("blocks go from the queue through the SMs, cycle by cycle", async ({ app, page }) => {
  await app.example("Hiding latency", "int i = blockIdx.x");
  await expect(app.picture).toHaveAttribute(
    "aria-label",
    /on 4 SMs: 32 blocks waiting, 16 resident, 0 finished/,
  );
  await expect(page.locator(".legend")).toContainText("global memory");
  await page.getByLabel("Unit of a step").selectOption({ label: "by cycle" });
  await app.key("Home");
  const cycle = Number((await app.position.textContent()).match(/\d+/));
  await app.press("Step");
  await expect(app.position).toContainText(`cycle ${cycle + 1} of`);
  await app.key("End");
  await expect(app.picture).toHaveAttribute(
    "aria-label",
    /0 blocks waiting, 0 resident, 48 finished/,
  );
  await expect(app.narration).toContainText("This warp finished at cycle");
});

test("an H100 holds 1,056 blocks of 256 threads", async ({ app, page }) => {
  // Blocks are handed out one after another, so only slow ones fill the GPU.
  await app.type(`__global__ void slow(float *out, float x) {
    for (int i = 0; i < 400; i++) x = x * x + 1;
    out[blockIdx.x * 256 + threadIdx.x] = x;
}
int main() {
    float *out;
    cudaMalloc(&out, 1100 * 1024);
    slow<<<1100, 256>>>(out, 0);
    printf("done");
}`);
  await expect(app.output).toContainText("done");
  await app.press("GPU");
  await page.getByLabel("Unit of a step").selectOption("by cycle");
  await expect(app.position).toHaveText(/of \d+,\d{3}$/);
  await expect(app.status).toBeEmpty();
  await page.getByLabel("Moment").fill("1500");
  await expect(app.picture).toHaveAttribute(
    "aria-label",
    /^Cycle 1500 on 132 SMs: 44 blocks waiting, 1056 resident/,
  );
});

test("occupancy names its limit, and a point of the sweep opens its run", async ({ app, page }) => {
  await app.example("Hiding latency", "int i = blockIdx.x");
  const summary = page.locator(".occupancy .summary").first();
  const chart = page.locator(".occupancy .picture").first();
  await expect(summary).toContainText("25% in theory");
  await expect(summary).toContainText("4 blocks (8 warps), limited by its block slots");
  await expect(chart).toHaveAttribute("aria-label", /24: \d+/);
  const label = await chart.getAttribute("aria-label");
  const cycles = [...label.matchAll(/: (\d+)/g)].map((match) => Number(match[1]));
  expect((await app.picture.boundingBox()).height).toBeGreaterThan(400);
  expect(cycles[0]).toBeGreaterThan(2 * cycles.at(-1));
  await chart.click({ position: { x: 40, y: 40 } });
  await expect(summary).toContainText("1 block (2 warps)");
});

test("memory shows banks, sectors and who wrote a cell", async ({ app, page }) => {
  await app.example("Coalescing", "int x = threadIdx.x");
  await app.key("End");
  await expect(app.position).toHaveText(/step (\d+) of \1$/);
  await app.key("ArrowLeft");
  await expect(app.picture).toHaveAttribute(
    "aria-label",
    /tile\[x\]\[y\] has a bank conflict: it takes 32 passes/,
  );
  await expect(app.picture).toHaveAttribute(
    "aria-label",
    /moves 4 sectors \(128 bytes\), and uses them all/,
  );
  await app.picture.click({ position: { x: 300, y: 300 } });
  await expect(page.locator(".caption")).toHaveText(
    /tile\[(\d+)\]\[(\d+)\] is \d+, last written by thread \(\2, \1\) at line 6/,
  );
});

test("the profile names the worst line, and a pinned run shows the change", async ({
  app,
  page,
}) => {
  await app.example("Coalescing", "int x = threadIdx.x");
  await app.press("Profile");
  // Each of the 32 warps needs 31 extra passes.
  await expect(page.locator(".profile .summary")).toContainText("Line 8 has 992 bank conflicts");
  await app.press("Pin this run");
  await app.type(read("static/examples/transpose.cu").replace("tile[32][32];", "tile[32][33];"));
  await expect(
    page.locator(".profile dl div", { hasText: "Bank conflicts" }).locator("dd"),
  ).toHaveText("992 0");
});

test("a fragment is drawn as its tile, with what a lane holds", async ({ app }) => {
  await app.type(read("tests/conformance/run/modern/tensor_cores.cu"));
  await expect(async () => {
    await app.key("Home");
    await expect(app.narration).toContainText("int row = blockIdx.x", { timeout: 300 });
  }).toPass();
  await app.press("Memory");
  await app.goTo(10);
  await expect(app.narration).toContainText("A tensor core does the 4,096 multiply-adds");
  await expect(app.picture).toHaveAttribute(
    "aria-label",
    /left, matrix_a · 16 × 16\. Lane 0 holds -3, -2, -2, -1, -2, -1, -1, 0\./,
  );
});

// Races, deadlocks, and two runs side by side.

import { expect, test } from "./page.mjs";
import { read } from "./support.mjs";

test("a race is explained, underlined, marked and one click away", async ({ app, page }) => {
  await app.example("A race", "int t = threadIdx.x together");
  await expect(app.findings).toContainText(
    "Thread 31 reads cell[32] at line 11, and thread 32 writes it at line 9",
  );
  await expect(page.locator(".cm-lintRange-error").first()).toBeVisible();
  await app.press("Show me");
  await expect(app.narration).toContainText(
    "cell[t] *= 2 together. This step has a finding: race.",
  );
  await expect(page.locator(".marks .finding")).toHaveCount(1);
});

for (const name of ["conditional_increments_collide", "tile_reloaded_while_read"]) {
  test(`two schedules prove the race in ${name}`, async ({ app, page }) => {
    await app.type(read(`tests/conformance/findings/${name}.cu`));
    // A race between the lanes of one warp comes first in the second, and no seed changes that one.
    await page.getByRole("button", { name: "Prove it" }).last().click();
    await expect(page.locator(".verdict")).toContainText(
      "The two schedules print different results.",
    );
    const outputs = page.locator(".side .printed");
    await expect(outputs).toHaveCount(2);
    await expect.poll(async () => new Set(await outputs.allTextContents()).size).toBe(2);
    await expect(page.locator(".verdict")).not.toContainText("different lanes");
  });
}

test("holding a warp lets the other overtake it", async ({ app }) => {
  await app.example("A race", "int t = threadIdx.x together");
  await app.goTo(5);
  await app.press("Hold warp 0");
  await expect(app.status).toContainText("1 warp held back");
  await app.press("Output");
  await expect(app.output).toContainText("126 and 1");
});

test("a spin lock hangs in lockstep, with its circle, and finishes on an H100", async ({
  app,
  page,
}) => {
  await app.example("A spin lock", "atomicCAS");
  await expect(page.locator(".chain .circle")).toHaveText([
    /Lanes 1–3 of warp 0, line 8: spinning/,
    /Lane 0 of warp 0, line 10: waiting for the rest of the warp/,
  ]);
  await app.press("Compare");
  await expect(page.locator(".side .outcome > b")).toHaveText([
    "Does not finish: deadlock",
    "Finishes: no findings",
  ]);
  await app.press("Go there");
  await expect(page.locator(".marks .difference")).toHaveCount(1);
  await expect(page.locator(".side .told").first()).not.toHaveText(
    await page.locator(".side .told").last().innerText(),
  );
});

test("a grid barrier's circle goes through the blocks that cannot start", async ({ app, page }) => {
  await app.menu("Examples", "Blocks that wait");
  await expect(page.locator(".chain .circle").last()).toContainText(
    "4 blocks, line 15: waiting to start until one of the 16 resident blocks finishes",
  );
});

test("a waiting warp and waiting lanes tell whom they wait for", async ({ app, page }) => {
  await app.goTo(3);
  await page.locator(".groups button:enabled").click();
  await expect(page.locator(".why li")).toHaveCount(2);
  await expect(page.locator(".why li").last()).toContainText("line 6");
  await app.goTo(15);
  await page.locator(".track .state").first().click();
  await expect(page.locator(".why li").last()).toContainText("arp 3");
});

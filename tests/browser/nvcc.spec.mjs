// Code that runs here, but that nvcc would refuse.

import { readFile } from "node:fs/promises";
import { expect, test } from "./page.mjs";

const KERNEL = `__global__ void roots(float *out) {
    __shared__ float row[warpSize];
    row[threadIdx.x % 32] = 0;
    out[threadIdx.x] = sqrt(threadIdx.x);
}`;

test("a warning is quiet, names its line, and can be fixed", async ({ app, page }) => {
  await app.type(`int main() {\n    puts("hello");\n}`);
  await expect(app.output).toContainText("hello");
  await expect(page.locator(".warnings")).toBeHidden();
  await page.getByText("1 thing to change for nvcc").click();
  await expect(page.locator(".nvcc")).toContainText("Line 2nvcc would refuse this: puts");

  await app.press("Fix it");
  await expect(app.editor).toContainText("#include <stdio.h>");
  await expect(page.locator(".nvcc")).toHaveCount(0);
});

test("a download has the fixes, and fixing a kernel keeps its form", async ({ app, page }) => {
  await app.type(KERNEL);
  await expect(page.locator(".nvcc")).toContainText("2 things");
  const download = page.waitForEvent("download");
  await app.menu("More", "Download the source");
  const text = await readFile(await (await download).path(), "utf8");
  for (const part of ["<stdio.h>", "row[32]", "sqrt(double(", "int main("]) {
    expect(text).toContain(part);
  }

  await app.press("Fix it");
  await expect(app.editor).toContainText("row[32]");
  await expect(app.editor).not.toContainText("main");
  await expect(page.locator(".launch")).toContainText("roots");
});

// Pasting what is not a whole, clean program.

import { expect, test } from "./page.mjs";
import { embed } from "./support.mjs";

const SAXPY = `__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}`;

test("a bare kernel plays at once, and its form writes an ordinary main", async ({ app, page }) => {
  await app.type(SAXPY);
  await expect(page.locator(".launch")).toContainText("saxpy");
  await expect(app.position).toContainText("step 3 of");
  await expect(app.output).toContainText("y[1] = 3");

  await app.field("Value of a", 10);
  await expect(app.output).toContainText("y[1] = 11");
  await app.field("Value of n", 1);
  await expect(app.output).toContainText("y[1] = 1\n");
  await app.press("Write it as main()");
  await expect(app.editor).toContainText("saxpy<<<2, 64>>>(n, a, x, y);");
  await expect(page.locator(".launch")).toHaveCount(0);
});

test("a filled-in form survives a reload", async ({ app, page }) => {
  await app.type(SAXPY);
  await app.field("Threads", 48);
  await page.reload();
  await expect(app.editor).toContainText("<<<2, 48>>>");
});

test("bare statements are wrapped in one click, and play", async ({ app }) => {
  await app.type("if (threadIdx.x % 2 == 0) a[i] = b[i] * 3;\nelse a[i] = -1;");
  await app.press("Wrap it in a kernel");
  await expect(app.editor).toContainText("__global__ void kernel(");
  await expect(app.output).toContainText("a[2] = 6");
  await expect(app.position).toContainText("step 3 of");
});

test("damage is named, fixed in one click, and the fix can be undone", async ({ app, page }) => {
  await app.type(
    `// ядро 😀\nglobal void k() { printf(“%d\\n”, 2 − 5); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }`,
  );
  await expect(page.locator(".errors")).toContainText("curly quote");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("“");
  await app.press("Fix it");
  await expect(app.output).toContainText("-3");
  await app.editor.click();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.locator(".errors")).toContainText("curly quote");
});

test("the page asks for a missing header", async ({ app, page }) => {
  await app.type(`#include "sizes.h"\nint main() { printf("size %d\\n", SIZE); }`);
  await app.press("Paste sizes.h");
  await app.type("#define SIZE 7");
  await app.press("Output");
  await expect(app.output).toContainText("size 7");
  await expect(page.locator(".errors li")).toHaveCount(0);
});

test("what is too much gets a useful answer, and the worker lives on", async ({ page }) => {
  const { load, frame } = await embed(page);
  const refusal = async (source) => (await load(source)).diagnostics[0].message;
  expect(await refusal("int a;\n".repeat(1_500_000))).toContain("larger than");
  expect(await refusal("\x7fELF\0\0\x01")).toContain("binary");
  expect(await refusal("import torch\nprint(torch.ones(3))")).toContain("Python");
  expect(await refusal("template <int N> struct A : A<N + 1> {}; A<0> a; int main() {}")).toContain(
    "deep",
  );
  const chain = (length) => `int main() { std::cout${" << 1".repeat(length)}; }`;
  expect((await load(chain(380))).stdout).toHaveLength(380);
  expect(await refusal(chain(420))).toContain("nested too deeply");
  const huge = await load("int main() { char *p; cudaMalloc(&p, 40ull << 30); }");
  expect(huge.findings[0].message).toContain("1 GiB");
  const chatty = await load(
    '__global__ void k() { printf("x\\n"); } int main() { k<<<1000, 1000>>>(); cudaDeviceSynchronize(); }',
  );
  expect(chatty.stdout).toHaveLength(2_000_000);
  const many = await load(
    "__global__ void k() {} int main() { for (int i = 0; i < 1000; i++) k<<<2, 64>>>(); }",
  );
  expect(many.launches).toHaveLength(1000);

  const source =
    "__global__ void k() { int i = threadIdx.x; } int main() { k<<<1 << 30, 1024>>>(); }";
  await page.evaluate((source) => window.send({ warpscope: "load", source }), source);
  await expect(frame.locator(".status")).toContainText("of 1,073,741,824 blocks");
  await expect(frame.locator(".narration")).toContainText("threadIdx.x");
});

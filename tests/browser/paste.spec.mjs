// Pasting what is not a whole, clean program.

import { readFile } from "node:fs/promises";
import { expect, test } from "./page.mjs";
import { embed } from "./support.mjs";

const SAXPY = `__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}`;

test("a bare kernel plays at once, and its form writes an ordinary main @firefox", async ({
  app,
  page,
}) => {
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

test("what reloads, downloads and is shared has the form as it is @firefox", async ({
  app,
  page,
}) => {
  await app.type(SAXPY);
  await app.field("Threads", 48);
  await page.locator(".cm-line", { hasText: "saxpy" }).click();
  await page.keyboard.press("Home");
  for (const _ of "__global__ void ") await page.keyboard.press("ArrowRight");
  await page.keyboard.type("my_");
  await expect(app.editor).toContainText("void my_saxpy");
  await page.reload();
  await expect(page.locator(".launch")).toContainText("my_saxpy");
  await expect(page.getByLabel("Threads")).toHaveValue("48");
  await expect(app.editor).not.toContainText("main");

  const link = await app.share();
  await app.append('\nint main() { printf("mine"); }');
  await page.reload();
  await expect(app.output).toContainText("mine");
  await page.goto(link);
  await expect(page.getByLabel("Threads")).toHaveValue("48");
});

test("a download has every file, and the form as a main", async ({ app, page }) => {
  await app.type(`#include "n.h"\n${SAXPY}`);
  await app.press("Paste n.h");
  await app.type("#define N 1");
  await app.press("diverge.cu");
  await app.field("Threads", 48);
  const downloads = [];
  page.on("download", (file) => downloads.push(file));
  await app.menu("More", "Download the source");
  await expect.poll(() => downloads.length).toBe(2);
  expect(await readFile(await downloads[0].path(), "utf8")).toContain("saxpy<<<2, 48>>>");
  expect(downloads[1].suggestedFilename()).toBe("n.h");
});

test("undoing a written main brings the form back as it was", async ({ app, page }) => {
  await app.type(SAXPY);
  await app.field("Threads", 48);
  await app.press("Write it as main()");
  await expect(page.locator(".launch")).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByLabel("Threads")).toHaveValue("48");
});

test("a bad field is named, and no line", async ({ app, page }) => {
  await app.type(SAXPY);
  await app.field("Value of a", "two");
  await expect(page.locator(".errors")).toContainText("launch form, for the value of a");
  await expect(page.locator(".errors")).not.toContainText("Line");
  await app.field("Value of a", 2);
  await app.field("Threads", 2000);
  await expect(page.locator(".findings .title")).toContainText("in the launch form");
});

test("a repair that could go two ways asks, and backticks mark only code", async ({
  app,
  page,
}) => {
  await app.type('int main() { int n = 5; printf("got %d", –n); }');
  await expect(page.locator(".errors")).toContainText("was it --n or -n?");
  await page.locator(".cm-lintRange-error").hover();
  await expect(page.locator(".cm-diagnostic code").first()).toHaveText("–n");
  await app.press("Make it --n");
  await expect(app.output).toContainText("got 4");
  await app.type("int main() { int n = `5; }");
  await expect(page.locator(".errors")).toContainText("'`'");
});

test("bare statements are wrapped in one click, and play", async ({ app }) => {
  await app.type("if (threadIdx.x % 2 == 0) a[i] = b[i] * 3;\nelse a[i] = -1;");
  await app.press("Wrap it in a kernel");
  await expect(app.editor).toContainText("__global__ void kernel(");
  await expect(app.output).toContainText("a[2] = 6");
  await expect(app.position).toContainText("step 3 of");
});

test("damage is named, fixed in one click, and the fix can be undone @firefox", async ({
  app,
  page,
}) => {
  await app.type(
    `// ядро 😀
global void k() { printf(“%d\\n”, 2 − 5); }
int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }`,
  );
  await expect(page.locator(".errors")).toContainText("curly quote");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("“");
  await app.press("Fix it");
  await expect(app.output).toContainText("-3");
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
    '__global__ void k() { printf("x\\n"); } ' +
      "int main() { k<<<1000, 1000>>>(); cudaDeviceSynchronize(); }",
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

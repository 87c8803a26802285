// A program's input, the files that it writes, and the libraries that it includes.

import { readFile } from "node:fs/promises";
import { appIn, expect, test } from "./page.mjs";
import { embed, programs, read, upload } from "./support.mjs";

const INVERT = `#include <cstdio>
__managed__ unsigned char pixels[64];
__global__ void invert() { pixels[threadIdx.x] = 255 - pixels[threadIdx.x]; }
int main(int argc, char **argv) {
    int width, height, number = 0;
    scanf("%d", &number);
    printf("%s %d\\n", argv[argc - 1], number);
    FILE *in = fopen("data/in.pgm", "rb");
    if (!in) return 0;
    fscanf(in, "P5 %d %d 255%*c", &width, &height);
    fread(pixels, 1, width * height, in);
    invert<<<1, width * height>>>();
    cudaDeviceSynchronize();
    FILE *out = fopen("out.pgm", "wb");
    fprintf(out, "P5 %d %d 255\\n", width, height);
    fwrite(pixels, 1, width * height, out);
}`;
const picture = (...pixels) => Buffer.concat([Buffer.from("P5 3 2 255\n"), Buffer.from(pixels)]);

test("a program reads its input, and its picture is shown and downloaded @firefox", async ({
  app,
  page,
  browser,
  browserName,
}) => {
  await expect(page.locator(".input")).toHaveCount(0);
  await app.type(INVERT);
  await page.getByText("Input: a file is missing").click();
  await page.getByLabel("Arguments").fill('first "two words"');
  await page.getByLabel("Standard input").fill("42\n");
  const input = upload("in.pgm", picture(0, 200, 255, 1, 2, 3));
  await page.getByLabel("Add a file…").setInputFiles(input);
  await expect(app.output).toContainText("two words 42");
  await expect(page.getByAltText("The picture in out.pgm")).toHaveJSProperty("naturalWidth", 3);

  // Playwright hears of no download from Firefox, even of a bare link's.
  if (browserName !== "firefox") {
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "out.pgm" }).click();
    const saved = await readFile(await (await download).path());
    expect(saved).toEqual(picture(255, 55, 0, 254, 253, 252));
  }

  const visitor = appIn(await browser.newPage());
  await visitor.page.goto(await app.share());
  await expect(visitor.output).toContainText("two words 42");
  await expect(visitor.page.getByAltText("The picture in out.pgm")).toBeVisible();
  await visitor.page.close();

  await page.reload();
  await expect(page.getByText("Input: arguments, standard input, 1 file")).toBeVisible();
});

test("a large file is read, but stays out of the draft", async ({ app, page }) => {
  await app.type(`#include <fstream>
#include <iostream>
int main() { std::cout << "size " << std::ifstream("big.bin", std::ios::ate).tellg(); }`);
  await page.getByLabel("Open a file…").setInputFiles(upload("big.bin", Buffer.alloc(6_000_000)));
  await expect(app.output).toContainText("size 6000000");
  await page.getByText("Input: 1 file").click();
  await expect(page.locator(".input")).toContainText("too large for links and drafts");
  await page.reload();
  await expect(app.editor).toContainText("big.bin");
  await expect(app.findings).toContainText("big.bin");
});

test("a second .cu file completes the program", async ({ app, page }) => {
  await app.type('#include <cstdio>\nint size();\nint main() { printf("size %d", size()); }');
  await expect(page.locator(".errors")).toContainText("never defined");
  await page
    .getByLabel("Open a file…")
    .setInputFiles(upload("size.cu", "int size() { return 7; }"));
  await expect(app.output).toContainText("size 7");
});

test("a library is fetched on first use, and again after a failure", async ({ app, page }) => {
  const source = '#include <iostream>\nint main() { std::cout << "fetched"; }';
  await expect(app.editor).toBeVisible();
  await page.context().setOffline(true);
  await app.type(source);
  await expect(page.locator(".errors")).toContainText("cannot fetch a library");
  await page.context().setOffline(false);
  await app.append("\n");
  await expect(app.output).toContainText("fetched");
});

test("a run opens on the program's own kernel, and a library's launch is labelled", async ({
  app,
  page,
}) => {
  await app.type(read("tests/conformance/run/modern/thrust_around_a_kernel.cu"));
  await expect(app.output).toContainText("1008 378975");
  await app.goTo(1);
  await expect(app.narration).toContainText("blockIdx.x");
  await page.getByLabel("Launch", { exact: true }).selectOption({ index: 0 });
  await expect(page.locator(".stage .empty")).toContainText("is an estimate");
});

test("libraries give an H100's answers in a sandboxed frame", async ({ page }) => {
  test.slow();
  const { load } = await embed(page, { sandbox: "allow-scripts" });
  for (const { name, source, output } of programs("tests/programs/host")) {
    expect(await load(source), name).toMatchObject({ stdout: output, exit_code: 0 });
  }
});

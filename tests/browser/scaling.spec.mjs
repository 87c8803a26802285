// Programs that are too large, and launches that are timed on a sample.

import { expect, test } from "./page.mjs";

const product = (size) => `#include <cstdio>
#define N ${size}
__global__ void sums(int *out) {
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x, sum = 0;
    for (int k = 0; k < N; k++) sum += row * k + column;
    if (row == 0 && column == 0) *out = N;
}
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof(int));
    sums<<<dim3(N / 16, N / 16), dim3(16, 16)>>>(out);
    cudaDeviceSynchronize();
    printf("size %d\\n", *out);
}`;

test("a program that is far too large is scaled down by an edit that can be undone", async ({
  app,
  page,
}) => {
  await app.type(product(16384));
  const offer = page.locator(".scale-down");
  await expect(offer).toContainText(/With N = \d+ it runs in a moment/);
  const size = (await offer.locator("code").textContent()).split(" = ")[1];

  await app.press("Scale it down");
  await expect(app.editor).toContainText(`#define N ${size}`);
  await page.getByRole("button", { name: /^Output/ }).click();
  await expect(app.output).toContainText(`size ${size}`);
  await expect(offer).toHaveCount(0);

  await app.press("Undo");
  await expect(app.editor).toContainText("#define N 16384");
});

test("a long run says how long it will take", async ({ app }) => {
  await app.type(product(2048));
  await expect(app.status).toContainText(/blocks done, about \d+ (second|minute)s? left/);
  await app.press("Stop");
  await expect(app.status).toContainText("Stopped");
});

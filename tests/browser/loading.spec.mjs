// What a first visit fetches, and what happens when a part of the page fails.

import { gzipSync } from "node:zlib";
import { test } from "@playwright/test";
import { appIn, expect } from "./page.mjs";

test("the first picture needs at most 1,460 KB, and the code is shown before the editor", async ({
  page,
}) => {
  const bodies = [];
  page.context().on("response", (response) => {
    if (!response.url().endsWith(".woff2")) bodies.push(response.body());
  });

  const asked = new Promise((resolve) => page.route("**/editor.js*", resolve));
  const app = appIn(page);
  await app.open();
  const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body).length);
  expect(sizes.length).toBeGreaterThan(4);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1_460_000);

  await expect(page.locator(".editor pre")).toContainText("__global__");
  await (await asked).continue();
  await expect(app.editor).toContainText("__global__");
  await expect(page.locator(".editor pre")).toHaveCount(0);
});

test("an editor that cannot be fetched says so", async ({ page }) => {
  await page.route("**/editor.js*", (route) => route.abort());
  await appIn(page).open();
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
});

test("a worker that dies loses no text, and the next edit runs", async ({ page }) => {
  const app = appIn(page);
  await app.open();
  const program = (word) => `#include <cstdio>\nint main() { printf("${word}"); return 0; }`;
  await app.type(program("before"));
  await expect(app.output).toContainText("before");
  await page.workers()[0].evaluate(() => reportError(new Error("out of memory")));
  await expect(page.locator(".errors")).toContainText("Your text is safe");
  await expect(app.editor).toContainText("before");
  await app.type(program("after"));
  await expect(app.output).toContainText("after");
});

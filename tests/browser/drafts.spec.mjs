// Nobody loses what they have typed.

import { expect, secondTab, test } from "./page.mjs";

const program = (word) => `__global__ void k() {}\nint main() { printf("${word}"); }\n`;
const drafts = (page) => page.locator(".draft .item");
const openMenu = (page) => page.locator("summary", { hasText: "Examples" }).click();

test("each pasted program is a draft, which can be renamed @firefox", async ({ app, page }) => {
  await app.type(program("first"));
  await app.type(program("second"));
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(program("third"));
  await page.reload();
  await expect(app.editor).toContainText("third");

  await openMenu(page);
  await expect(drafts(page)).toHaveText([/^k \(3\)/, /^k \(2\)/, /^k\d lines/]);
  await app.press("Rename k");
  await page.keyboard.type("Homework");
  await page.keyboard.press("Enter");
  await drafts(page).filter({ hasText: "Homework" }).click();
  await expect(app.editor).toContainText("first");
});

test("undoing a paste goes back to the draft before it", async ({ app, page }) => {
  await app.type(program("first"));
  await app.type(program("second"));
  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.output).toContainText("first");
  for (const key of ["ControlOrMeta+a", "Delete", "ControlOrMeta+z"]) {
    await page.keyboard.press(key);
  }
  await openMenu(page);
  await expect(drafts(page)).toHaveCount(2);
  await expect(drafts(page).last()).toHaveAttribute("aria-current", "true");
});

test("New program leaves the last one in the menu", async ({ app, page }) => {
  await app.type(program("first"));
  await app.menu("Examples", "New program");
  await page.keyboard.type("// mine\n");
  await expect(app.editor).toContainText("// mine__global__ void kernel()");
  await openMenu(page);
  await expect(drafts(page)).toHaveCount(2);
});

test("each tab keeps its own text, and a fork is announced @firefox", async ({ app, page }) => {
  await app.type(program("shared"));
  const other = await secondTab(page);
  await other.append("// from the second tab");
  await page.bringToFront();
  await page.reload();
  await expect(app.output).toContainText("shared");
  await expect(app.editor).not.toContainText("second tab");

  await app.append("// from the first tab");
  await expect(page.getByRole("alert")).toContainText("Another tab has changed this draft");
  await other.page.bringToFront();
  await other.page.reload();
  await expect(other.editor).toContainText("second tab");
  await openMenu(other.page);
  await expect(drafts(other.page)).toHaveCount(2);
});

test("a run in another tab is not taken for a crash of this one", async ({ app, page }) => {
  await app.type(program("shared"));
  await expect(app.output).toContainText("shared");
  const other = await secondTab(page);
  await other.append("struct Slow { Slow() { for (volatile long i = 1; i; i++) {} } } slow;");
  await expect(other.page.getByRole("button", { name: "Stop" })).toBeVisible();
  await page.bringToFront();
  await page.reload();
  await expect(app.output).toContainText("shared");
});

test("a draft of version 1 opens", async ({ app, page }) => {
  await page.evaluate((text) => {
    const draft = { files: [["old.cu", text]], run: { gpu: "mini" }, view: "warp" };
    localStorage["warpscope.draft.1700000000000"] = `1 ${JSON.stringify(draft)}`;
    localStorage["warpscope.latest"] = "1700000000000";
  }, program("from before"));
  await expect((await secondTab(page)).output).toContainText("from before");
  await expect(app.editor).toContainText("v = 100");
});

test("each file keeps its undo history and its breakpoints", async ({ app, page }) => {
  const body = "    int a = 1;\n    int b = 2;\n    int c = twice(a);\n    int d = 4;\n";
  await app.type(
    `#include "t.h"\n__global__ void k() {\n${body}}\nint main() { k<<<1, 1>>>(); }\n`,
  );
  await app.press("Paste t.h");
  await app.type("__device__ int twice(int n) {\n    n += n;\n    n += 0;\n    return n;\n}\n");
  await app.press("diverge.cu");
  await app.append("// undo me");
  await page.locator(".cm-lineNumbers .cm-gutterElement", { hasText: /^4$/ }).click();

  await app.press("t.h");
  await expect(page.locator(".cm-lineNumbers .breakpoint")).toHaveCount(0);
  await app.press("diverge.cu");
  await expect(page.locator(".cm-lineNumbers .breakpoint")).toHaveText("4");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.editor).not.toContainText("undo me");

  // Line 4 of the header has no breakpoint.
  await app.goTo(2);
  await page.getByLabel("Speed").selectOption({ label: "16×" });
  await app.press("Play");
  await expect(app.position).toHaveText(/step (\d+) of \1$/);
  await app.press("t.h");
  await page.reload();
  await expect(app.editor).toContainText("n += 0");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("a button undoes", async ({ app, page }) => {
    await app.type("if (threadIdx.x % 2) a[i] = 1; else a[i] = 2;");
    await page.getByRole("button", { name: "Wrap it" }).tap();
    await expect(app.editor).toContainText("__global__");
    await page.getByRole("button", { name: "Undo" }).tap();
    await expect(app.editor).not.toContainText("__global__");
    await page.getByRole("button", { name: "Redo" }).tap();
    await expect(app.editor).toContainText("__global__");
  });
});

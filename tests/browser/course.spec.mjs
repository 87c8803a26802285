// The course page, homework with several exercises, challenges, and editing a lesson.

import { readFileSync } from "node:fs";
import { button, expect, test } from "./page.mjs";
import { read, upload } from "./support.mjs";

const verdict = (page) => page.locator(".verdict");
const SLOW = { timeout: 60_000 };

async function openHomework(page) {
  // A file dialog shows one folder, so the solutions are picked under other names.
  const file = (name, path) => {
    const text = read(`tests/homework/${path}`).replace(/private\/(\w+\.cu)/g, "solved-$1");
    return upload(name, text);
  };
  const files = [file("lesson.md", "lesson.md")];
  for (const name of ["sum.cu", "product.cu", "softmax.cu", "search.cu"]) {
    files.push(file(name, name), file(`solved-${name}`, `private/${name}`));
  }
  await page.locator(".course input[type=file]").setInputFiles(files);
  await expect(page.locator(".lesson h2")).toHaveText("Vector sum", SLOW);
}

test("a question leads to its lesson, and the course page shows progress", async ({
  app,
  page,
}) => {
  await app.open("./?course");
  await page.getByLabel("Search the questions").fill("do i need syncthreads after an if");
  const first = page.locator(".questions a").first();
  await expect(first).toHaveText("Do I need __syncthreads() after an if?");
  await first.click();
  await expect(page.locator(".lesson .where")).toContainText("Two conditional increments");

  await app.menu("Lessons", "The whole course");
  const track = page.getByRole("region", { name: "How a GPU runs code" });
  await expect(track.locator("li", { hasText: "Two conditional" })).toContainText("begun");
  await expect(track.locator("h3")).toContainText("0 of 16");
});

test("a finding links to its lesson", async ({ app, page }) => {
  await app.type(
    "__managed__ int n;\n__global__ void k() { n += threadIdx.x; }\n" +
      "int main() { k<<<2, 64>>>(); cudaDeviceSynchronize(); }",
  );
  await page.getByRole("link", { name: "Lesson: Races and atomics" }).first().click();
  await expect(page.locator(".lesson .where")).toContainText("Races and atomics");
});

test("figures and formulas are drawn @firefox", async ({ page }) => {
  await page.goto("./?lesson=17-host-and-device");
  const figure = page.getByRole("img", { name: /each have a memory/ });
  await expect.poll(() => figure.evaluate((image) => image.naturalWidth), SLOW).toBe(400);
  await page.goto("./?lesson=26-softmax");
  const above = page.locator("mfrac > *").nth(0);
  const below = page.locator("mfrac > *").nth(1);
  await expect(above).toBeVisible(SLOW);
  expect((await above.boundingBox()).y).toBeLessThan((await below.boundingBox()).y);
});

test("each exercise keeps its answer, and all are handed in under a name", async ({
  app,
  page,
}) => {
  test.slow();
  await openHomework(page);
  const sum = read("tests/homework/private/sum.cu");
  await app.type(sum.replace("i < n", "i < n && i < 1024"));
  await app.press("Check my answer");
  await expect(verdict(page)).toHaveText("Not yet. 2.5 of 10 points.", SLOW);
  await app.type(sum);
  await app.press("Check my answer");
  await expect(verdict(page)).toContainText("10 of 10 points", SLOW);

  await app.press("Next");
  await expect(verdict(page)).toBeEmpty();
  await expect(app.editor).toContainText("void product");
  await app.append("// second");
  await page.reload();
  await expect(app.editor).toContainText("void product", SLOW);
  await app.press("Previous");
  await expect(app.editor).toContainText("BLOCK 128");

  await app.press("Hand in");
  await expect(button(page, "Download the file")).toHaveCount(0);
  await page.getByLabel("Your name").fill("Learner 7");
  const downloading = page.waitForEvent("download");
  await app.press("Download the file");
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("answer-Learner-7.cu");
  expect(readFileSync(await download.path(), "utf8")).toMatch(
    /Answer to: Vector sum\n#define BLOCK 128.*Answer to: Tiled product.*\/\/ second/s,
  );
});

test("an edit that will not count is marked, and wrong cells are shown", async ({ app, page }) => {
  test.slow();
  await openHomework(page);
  await app.press("Next");
  const starter = read("tests/homework/product.cu");
  await app.type(starter.replace("#define N 32", "#define N 16").replace("= 0;", "= row == 17;"));
  await expect(page.locator(".ignored")).toContainText("The change to N does not count");
  await page.keyboard.press("ControlOrMeta+Home");
  await expect(page.locator(".cm-lintRange-warning")).toHaveText("#define N 16");

  await app.press("Check my answer");
  await expect(page.locator(".goals .wrong")).toContainText(
    "20 of 400 cells are wrong: c[17][0]",
    SLOW,
  );
  await app.press("Show this run");
  await expect(page.locator(".stage")).toContainText("wrong", SLOW);
});

test("a challenge gives a rank, and the menu keeps the best", async ({ app, page }) => {
  test.slow();
  await page.goto("./?lesson=challenge-reduction");
  for (const [name, rank] of [
    ["silver", "Silver"],
    ["bronze", "Bronze"],
  ]) {
    await expect(page.locator(".ladder")).toBeVisible(SLOW);
    await app.type(read(`static/lessons/challenge-reduction/${name}.cu`));
    await app.press("Check my answer");
    await expect(verdict(page)).toContainText(`µs: ${rank}.`, SLOW);
  }
  await expect(page.locator(".ladder .earned")).toHaveCount(2);
  await page.locator("summary", { hasText: "Lessons" }).click();
  await expect(page.locator(".course .item", { hasText: "Summing" })).toContainText("Silver");
});

test("an author sees each edit at once, and loses none to an error", async ({ app, page }) => {
  test.slow();
  await page
    .locator(".course input[type=file]")
    .setInputFiles(["tests/lesson/task.cu", "tests/lesson/lesson.md"]);
  await app.press("Edit");
  const text = page.getByLabel("Text of the file");
  const original = read("tests/lesson/lesson.md");
  await text.fill(original.replace("warps split,", "warps split in {{blocks}} block,"));
  await expect(page.locator(".lesson")).toContainText("2 warps split in 1 block");
  await expect(text).toBeFocused();
  await expect(text).toBeInViewport({ ratio: 1 });

  await text.fill(original.replace("divergent_branches = 2", "divergent_branches = 3"));
  await expect(page.locator(".problems")).toContainText("line 23");
  await text.fill(original.replace("run: task.cu", "run: mine.cu"));
  await expect(page.locator(".problems")).toContainText("mine.cu is missing");

  await page.reload();
  await expect(text).toHaveValue(/run: mine\.cu/, SLOW);
  page.once("dialog", (dialog) => dialog.accept("mine.cu"));
  await app.press("Add a file");
  await text.fill(`// Mine\n${read("tests/lesson/task.cu")}`);
  await expect(page.locator(".lesson .where")).toContainText("Splitting a warp");
  await app.press("Done");
  await expect(app.editor).toContainText("// Mine");
});

// Lessons, from the first visit to handing in.

import { appIn, button, expect, test } from "./page.mjs";
import { COURSE, embed, read, SITE } from "./support.mjs";

/** Answers every prediction with its first option, up to the exercise. */
async function reachExercise(within) {
  const where = within.locator(".lesson .where");
  await expect(where).toBeVisible();
  while (!(await button(within, "Check my answer").isVisible())) {
    const option = within.locator(".prediction button:enabled").first();
    if (await option.isVisible()) await option.click();
    const before = await where.textContent();
    await button(within, "Next").click();
    await expect(where).not.toHaveText(before);
  }
}

async function answer(within, page, source) {
  await within.getByLabel("CUDA source").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
  await button(within, "Check my answer").click();
}

test("a first visitor finishes lesson 1, and keeps their progress @firefox", async ({
  app,
  page,
}) => {
  await app.press("Start lesson 1");
  await reachExercise(page);
  await app.press("Check my answer");
  await expect(page.locator(".verdict")).toHaveText("Not yet.");
  await app.press("Hint");
  await expect(page.locator(".tip").first()).toContainText("Hint:");
  await expect(page.locator(".tip").first()).toBeInViewport();

  await answer(page, page, `// mine\n${read("static/lessons/01-threads/solution.cu")}`);
  await expect(page.locator(".verdict")).toContainText("passes");
  await page.reload();
  await expect(app.editor).toContainText("// mine");
  await page.locator("summary", { hasText: "Lessons" }).click();
  await expect(page.locator(".course .item", { hasText: "1. Threads" })).toContainText("done");
  await expect(page.locator(".draft")).toHaveCount(0);
});

for (const track of read("static/lessons/course.txt").split("# ").slice(1)) {
  const [name, ...lines] = track.trim().split("\n");
  test(`every lesson of "${name}" opens and can be walked to its exercise`, async ({
    app,
    page,
  }) => {
    test.slow();
    for (const line of lines) {
      const title = line.slice(line.indexOf(" ") + 1);
      const item = /^\d/.test(line) ? `${Number.parseInt(line, 10)}. ${title}` : title;
      await app.menu("Lessons", item);
      await expect(page.locator(".lesson .where")).toContainText(title, { timeout: 30_000 });
      await reachExercise(page);
      await expect(page.locator(".errors li, .notice")).toHaveCount(0);
    }
  });
}

/** Opens a lesson of the course, answers its prediction and goes on to `step`. */
async function reachStep(page, address, step) {
  await page.goto(address);
  await page.locator(".prediction button").first().click();
  for (let at = 1; at < step; at++) await button(page, "Next").click();
  await expect(page.locator(".lesson .where")).toContainText(`step ${step} of`);
}

test("a step stays at the line and on the tab that it speaks of", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await reachStep(page, "./?embed&lesson=10-fences", 4);
  await expect(page.locator(".narration")).toContainText("printf");
  await expect(page.locator("button.play")).toHaveText("Play");
  await expect(page.locator(".info")).toContainText("No races");
});

test("a step in the GPU view plays until the last block has finished", async ({ page }) => {
  await reachStep(page, "./?lesson=11-waves", 2);
  await page.getByLabel("Speed").selectOption({ label: "16×" });
  await expect(page.locator(".stage .picture")).toHaveAccessibleName(/0 resident, 17 finished/);
});

test("an instructor's lesson is finished inside an embed", async ({ page }) => {
  // They publish it on their own server, without its solution and private case.
  await page.context().route(`${COURSE}week1/*`, (route) => {
    const name = route.request().url().split("/").pop();
    const headers = { "Access-Control-Allow-Origin": "*" };
    if (!["lesson.md", "task.cu"].includes(name)) return route.fulfill({ status: 404, headers });
    const body = read(`tests/lesson/${name}`).replace(
      "Odd and even lanes",
      "<img src=x> Odd and even lanes",
    );
    return route.fulfill({ body, headers });
  });
  const { frame } = await embed(page, {
    url: `${SITE}index.html?embed&lesson=${COURSE}week1/lesson.md`,
  });
  await expect(frame.locator(".lesson")).toContainText("<img src=x> Odd and even");
  await expect(button(frame, "Next")).toBeDisabled();
  await expect(frame.locator(".info, .narration, .stage, .cm-lintRange")).toHaveCount(0);
  await button(frame, "All of it").click();
  await expect(frame.locator(".prediction")).toContainText("The run shows: Well under all");
  await expect(frame.locator(".narration")).toContainText("i % 2");

  await reachExercise(frame);
  await expect(frame.getByText("Show a solution")).toHaveCount(0);
  await answer(frame, page, `// draft\n${read("tests/lesson/task.cu")}`);
  await expect(frame.locator(".goals .wrong")).toContainText("No warp splits");
  await button(frame, "Show this run").click();
  await expect(frame.locator(".code .status")).toContainText("Read-only");
  await button(frame, "Back to my answer").click();
  await expect(frame.getByLabel("CUDA source")).toContainText("// draft");
  await answer(frame, page, read("tests/lesson/solution.cu"));
  await expect(frame.locator(".verdict")).toContainText("passes");

  await button(frame, "Hand in").click();
  await frame.getByLabel("Your name").fill("Learner 7");
  const app = appIn(page);
  await app.open(await frame.getByLabel("Link").inputValue());
  await expect(app.editor).toContainText("Handed in by: Learner 7");
});

test("a lesson opens from files, and a broken one says why", async ({ app, page }) => {
  const input = page.locator(".course input[type=file]");
  await input.setInputFiles("tests/lesson/lesson.md");
  await expect(page.getByRole("alert")).toContainText("the file task.cu is missing");
  await input.setInputFiles(["tests/lesson/task.cu", "tests/lesson/lesson.md"]);
  await expect(page.locator(".lesson")).toContainText("Splitting a warp");
  await app.open("./?lesson=javascript:alert(1)");
  await expect(page.getByRole("alert")).toContainText("http");
});

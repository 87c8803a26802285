// Lessons from elsewhere: loading them, and keeping the progress in them.

import { createServer } from "node:http";
import { appIn, expect, secondTab, test } from "./page.mjs";
import { embed, listen, read, SITE, upload } from "./support.mjs";

const LESSON = read("tests/lesson/lesson.md");
const SOLUTION = read("tests/lesson/solution.cu");
const CORS = { "Access-Control-Allow-Origin": "*" };

/** An instructor's server. The folder in the address tells how it behaves. */
const server = createServer((request, response) => {
  const [, folder, name] = request.url.split("/");
  const texts = { "lesson.md": LESSON, "task.cu": read("tests/lesson/task.cu") };
  const behaviours = {
    broken: () => response.writeHead(500, CORS).end(),
    closed: () => response.end(LESSON),
    cut: () => request.socket.destroy(),
    hanging: () => {},
    latin: () => response.writeHead(200, CORS).end(Buffer.from("# Größe\n## A", "latin1")),
    moved: () =>
      response
        .writeHead(name === "old.md" ? 302 : 404, { ...CORS, Location: "/a/lesson.md" })
        .end(),
    rendered: () => response.writeHead(200, CORS).end("<!DOCTYPE html><h1>A</h1>"),
  };
  const plain = () => response.writeHead(texts[name] ? 200 : 404, CORS).end(texts[name]);
  (behaviours[folder] ?? plain)();
});
let host;
test.beforeAll(async () => {
  host = await listen(server);
});
test.afterAll(() => server.closeAllConnections());

const at = (path) => `./?lesson=${host}${path}`;
const where = (page) => page.locator(".lesson .where");

async function reachExercise(within) {
  for (const name of ["All of it", "Next", "Next"]) {
    await within.getByRole("button", { name, exact: true }).click();
  }
  await expect(where(within)).toContainText("step 3");
}

function chooseLesson(page, markdown) {
  const files = [
    upload("lesson.md", markdown),
    upload("task.cu", read("tests/lesson/task.cu")),
    upload("solution.cu", SOLUTION),
  ];
  return page.getByLabel("Open a lesson…").setInputFiles(files);
}

test("two tabs on a lesson keep their places, and their records merge @firefox", async ({
  app,
  page,
}) => {
  await page.goto(at("a/lesson.md"));
  const other = await secondTab(page, at("a/lesson.md"));
  await other.press("All of it");
  await page.bringToFront();
  await reachExercise(page);
  await app.append("// first tab");
  await other.page.bringToFront();
  await other.press("Next");
  await page.bringToFront();
  await page.reload();
  await expect(app.editor).toContainText("// first tab");

  await other.page.bringToFront();
  await other.press("Next");
  await other.append(", second tab");
  await expect(other.editor).toContainText("// first tab, second tab");
  await page.bringToFront();
  await app.append(" again");
  await expect(page.getByRole("alert")).toContainText("Another tab has changed your answer");
  await page.getByText("Other answers (1)").click();
  await app.press("Use it");
  await expect(app.editor).toContainText("// first tab, second tab");
  await expect(page.locator(".other-answers")).toContainText("// first tab again");
});

test("lessons of one title have their own answers, and those from files outlive a reload", async ({
  app,
  page,
}) => {
  await chooseLesson(page, LESSON);
  await reachExercise(page);
  await app.append("// week 1");
  await page.reload();
  await expect(app.editor).toContainText("// week 1");

  await chooseLesson(page, LESSON.replace("Rewrite", "Again, rewrite"));
  await reachExercise(page);
  await expect(app.editor).not.toContainText("// week 1");
  await expect(page.locator(".other-answers")).toContainText("another lesson of this title");
  await app.append("// week 2");
  await chooseLesson(page, LESSON);
  await expect(app.editor).toContainText("// week 1");
  await page.locator("summary", { hasText: "Lessons" }).click();
  await expect(page.locator(".kept")).toHaveCount(2);
});

test("progress of version 1 carries over", async ({ app, page }) => {
  await page.evaluate(() => {
    const progress = {
      step: "Your turn",
      predictions: { "Odd and even": "All of it" },
      answer: "// kept",
    };
    localStorage["warpscope.lesson.Splitting a warp"] = `1 ${JSON.stringify(progress)}`;
  });
  await page.goto(at("a/lesson.md"));
  await expect(where(page)).toContainText("step 3");
  await expect(app.editor).toContainText("// kept");
});

test("code edited during a prediction stays, also through a reload", async ({ app, page }) => {
  await page.goto(at("a/lesson.md"));
  await expect(where(page)).toContainText("step 1");
  await app.append("// my try");
  await app.press("All of it");
  await expect(app.position).toContainText("step");
  await expect(app.editor).toContainText("// my try");
  await app.press("Next");
  await page.reload();
  await expect(where(page)).toContainText("step 2");
  await expect(app.editor).toContainText("// my try");
});

test("two steps of one title do not trap the learner", async ({ app, page }) => {
  const again =
    "## Odd and even\n```predict\nHow many?\n- One | launches = 1\n- Two | launches = 2\n```";
  await chooseLesson(page, LESSON.replace("## What happened", again));
  for (const name of ["All of it", "Next", "Two", "Next"]) await app.press(name);
  await expect(where(page)).toContainText("step 3");
});

test("each way in which a server fails is named", async ({ app, page }) => {
  for (const [path, words] of [
    ["a/gone.md", "there is nothing at"],
    ["broken/lesson.md", "(500)"],
    ["closed/lesson.md", "without the CORS header"],
    ["cut/lesson.md", "cannot be reached"],
    ["latin/lesson.md", "not UTF-8"],
    ["rendered/lesson.md", "is a web page"],
  ]) {
    await page.goto(at(path));
    await expect(page.getByRole("alert")).toContainText(words);
  }
  await page.goto(at("hanging/lesson.md"));
  await app.press("Cancel");
  await expect(app.position).toContainText("step");
  await page.goto(at("moved/old.md"));
  await expect(where(page)).toContainText("Splitting a warp");
});

test("Embed keeps the lesson but no solution, and Open in Warpscope the learner's place", async ({
  app,
  page,
  browser,
}) => {
  await chooseLesson(page, LESSON);
  await expect(where(page)).toContainText("step 1");
  await app.menu("More", "Embed");
  const ofFiles = await page.locator(".preview").getAttribute("src");
  await page.goto(at("a/lesson.md"));
  await expect(where(page)).toContainText("step 1");
  await app.menu("More", "Embed");
  const ofAddress = await page.locator(".preview").getAttribute("src");

  for (const url of [ofFiles, ofAddress]) {
    const { frame } = await embed(page, { url });
    await reachExercise(frame);
    await expect(frame.getByText("Show a solution")).toHaveCount(0);
    await frame.getByLabel("CUDA source").click();
    await page.keyboard.insertText("/* in the embed */");
    const visitor = appIn(await browser.newPage());
    await visitor.open(
      await frame.getByRole("link", { name: "Open in Warpscope" }).getAttribute("href"),
    );
    await visitor.append("// later");
    await visitor.page.reload();
    await expect(where(visitor.page)).toContainText("step 3");
    await expect(visitor.editor).toContainText(/in the embed.*later/);
    await visitor.page.close();
  }
});

test("Copy works in an iframe that was given no permission", async ({ page }) => {
  const { frame } = await embed(page, { url: `${SITE}?embed&lesson=${host}a/lesson.md` });
  await reachExercise(frame);
  await frame.getByRole("button", { name: "Hand in" }).click();
  await frame.getByLabel("Your name").fill("Learner 7");
  await frame.getByRole("button", { name: "Copy" }).click();
  await frame.getByLabel("Your name").selectText();
  await page.keyboard.press("ControlOrMeta+v");
  await expect(frame.getByLabel("Your name")).toHaveValue(/^http.*#1\./);
});

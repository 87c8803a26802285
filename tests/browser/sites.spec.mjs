// Course sites, built with the real generators from the recipes in docs/sharing.md.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "./page.mjs";
import { DIST, listen, read, SITE, staticHost } from "./support.mjs";

const DIVERGE = read("static/examples/diverge.cu");
const FENCE = "```";

/** What the manual gives for a platform: its snippet, and the opening of a code block. */
function recipe(platform, link) {
  const text = read("docs/sharing.md").split(`\n**${platform}`)[1];
  return {
    snippet: text.match(/^```\w+\n(.*?)^```/ms)[1].replace("LINK", link),
    opening: text.match(/` (```.*?) `/)?.[1],
  };
}

const inSite = (name) => test.info().outputPath(name);

function write(name, text) {
  mkdirSync(dirname(inSite(name)), { recursive: true });
  writeFileSync(inSite(name), text);
}

const run = (program, ...options) =>
  execFileSync(program, options, { cwd: inSite("."), stdio: "pipe" });
const serve = async (folder) => `${await listen(staticHost(inSite(folder), "/course/"))}course/`;

async function embedLink(app) {
  await app.menu("More", "Embed");
  return await app.page.locator(".preview").getAttribute("src");
}

/** The page's one embed plays, with its code in sight and nothing to scroll. */
async function expectPlaying(page) {
  await page.locator("iframe").scrollIntoViewIfNeeded();
  const frame = page.frameLocator("iframe");
  await expect(frame.locator(".narration")).toContainText("8 lanes run v = 100");
  await expect(frame.getByLabel("CUDA source")).toBeVisible();
  expect(
    await frame.locator("html").evaluate((html) => html.scrollHeight - html.clientHeight),
  ).toBe(0);
  await page.screenshot({ path: inSite("page.png") });
}

async function expectCourse(page, address) {
  await page.goto(`${address}?lesson=03-divergence`);
  await expect(page.locator(".prediction.open")).toBeVisible();
}

test("MkDocs", async ({ page }) => {
  const { snippet, opening } = recipe("MkDocs");
  write("mkdocs.yml", `site_name: Course\n${snippet}`);
  write("docs/index.md", "# Course");
  write("docs/week1.md", `# Week 1\n\n${opening}\n${DIVERGE}${FENCE}\n`);
  write("docs/homework/lesson.txt", read("tests/lesson/lesson.md"));
  write("docs/homework/task.cu", read("tests/lesson/task.cu"));
  cpSync(DIST, inSite("docs/warpscope"), { recursive: true });
  run("mkdocs", "build", "--strict");

  const site = await serve("site");
  await page.goto(`${site}week1/`);
  await expectPlaying(page);
  await expectCourse(page, `${site}warpscope/`);
  await page.goto(`${site}warpscope/?lesson=../homework/lesson.txt`);
  await expect(page.locator(".lesson")).toContainText("Splitting a warp");
});

test("Sphinx", async ({ app, page }) => {
  write("source/conf.py", 'project = "Course"\n');
  write("source/index.rst", `Week 1\n======\n\n${recipe("Sphinx", await embedLink(app)).snippet}`);
  run("sphinx-build", "-W", "source", "site");
  await page.goto(await serve("site"));
  await expectPlaying(page);
});

test("mdBook", async ({ page }) => {
  const { snippet, opening } = recipe("mdBook");
  write("book.toml", '[book]\ntitle = "Course"\n');
  write("theme/head.hbs", snippet.replace("https://example.org/warpscope/", SITE));
  write("src/SUMMARY.md", "- [Week 1](week1.md)\n");
  write("src/week1.md", `# Week 1\n\n${opening}\n${DIVERGE}${FENCE}\n`);
  cpSync(DIST, inSite("src/warpscope"), { recursive: true });
  run("mdbook", "build");

  const site = await serve("book");
  await page.goto(`${site}week1.html`);
  await expectPlaying(page);
  await expectCourse(page, `${site}warpscope/`);
});

test("reveal.js", async ({ app, page }) => {
  const { snippet } = recipe("reveal.js", await embedLink(app));
  cpSync("node_modules/reveal.js/dist", inSite("site/reveal"), { recursive: true });
  write(
    "site/index.html",
    `<!doctype html><link rel="stylesheet" href="reveal/reveal.css">
    <div class="reveal"><div class="slides">${snippet}<section>The end</section></div></div>
    <script src="reveal/reveal.js"></script><script>Reveal.initialize()</script>`,
  );
  await page.goto(await serve("site"));
  await expectPlaying(page);
  await page.keyboard.press("ArrowRight");
  await expect(page.frameLocator("iframe").locator("button.play")).toHaveText("Play", {
    timeout: 3000,
  });
});

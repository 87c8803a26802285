// Times what a user asks for after a run, on a sum of 4 thousand values and of 4 million.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { appIn, button, expect } from "../page.mjs";
import { read, SITE } from "../support.mjs";
import { command } from "./simulation.mjs";
import { instrument, ms, response } from "./timing.mjs";

const PATIENT = { timeout: 300_000 };
const sum = (power) => read("tests/bench/reduce.cu").replace("1 << 20", `1 << ${power}`);
const racingSum = (power) => sum(power).replace(/ {8}__syncthreads\(\);\n/, "");

async function timed(act) {
  const started = performance.now();
  await act();
  return performance.now() - started;
}

async function run(app, source) {
  await app.type(source);
  await app.page.getByRole("button", { name: /^Output/ }).click();
  await expect(app.output).toContainText(/\d{4,}/, PATIENT);
  await app.key("Home");
}

const view = (name) => async (app, power) => {
  await run(app, sum(power));
  return response(app.page, () => app.press(name), 1500);
};

const FEATURES = {
  "Opening the GPU view": view("GPU"),
  "Opening Data": view("Data"),
  "Opening Flow": view("Flow"),
  "Opening Speed": view("Speed"),
  "Opening Timeline": view("Timeline"),
  async "Data at the end of the launch"(app, power) {
    await view("Data")(app, power);
    return response(app.page, () => app.press("End of launch"), 1500);
  },
  async "Watching the last block"(app, power) {
    await run(app, sum(power));
    return response(app.page, () => app.field("Block", 2 ** power / 256 - 1), 1500);
  },
  async Compare(app, power) {
    await run(app, sum(power));
    return timed(async () => {
      await app.press("Compare");
      const outcomes = app.page.locator(".side .outcome > b");
      await expect(outcomes).toHaveText([/Finishes/, /Finishes/], PATIENT);
    });
  },
  async "A sweep of the SM count"(app, power) {
    await run(app, sum(power));
    await app.press("GPU");
    return timed(async () => {
      await app.page.getByLabel("Sweep", { exact: true }).selectOption("SM count");
      const start = app.page.getByRole("button", { name: "Run the sweep" });
      if (await start.isVisible()) await start.click();
      const chart = app.page.locator(".occupancy .picture");
      await expect(chart).toHaveAccessibleName(/^Sweep. .*132: /, PATIENT);
      const stop = app.page.getByRole("button", { name: "Stop the sweep" });
      await expect(stop).toHaveCount(0, PATIENT);
    });
  },
  async "Proving a race"(app, power) {
    await app.type(racingSum(power));
    const prove = app.page.getByRole("button", { name: "Prove it" }).first();
    await prove.waitFor(PATIENT);
    await expect(app.status).not.toContainText("Running", PATIENT);
    return timed(async () => {
      await prove.click();
      await expect(app.page.locator(".verdict")).toContainText("schedules", PATIENT);
    });
  },
  async "A run on WebGPU's software adapter"(app, power) {
    // That adapter needs over a minute for 4 million values.
    await run(app, sum(Math.min(power, 16)));
    await app.press("My GPU");
    return timed(async () => {
      await app.press("Run on my GPU");
      await expect(app.page.locator(".times b")).toBeVisible(PATIENT);
    });
  },
};

const LESSONS = ["01-threads", "21-tiling"];

async function checkAnswer(page, lesson) {
  await page.goto(`${SITE}?lesson=${lesson}`);
  const where = page.locator(".lesson .where");
  await expect(where).toContainText("step 1");
  while (!(await button(page, "Check my answer").isVisible())) {
    const option = page.locator(".prediction button:enabled").first();
    if (await option.isVisible()) await option.click();
    const before = await where.textContent();
    await button(page, "Next").click();
    await expect(where).not.toHaveText(before);
  }
  await appIn(page).type(read(`static/lessons/${lesson}/solution.cu`));
  return timed(async () => {
    await button(page, "Check my answer").click();
    await expect(page.locator(".verdict")).toBeVisible(PATIENT);
  });
}

async function gradeClass(lesson) {
  const folder = mkdtempSync(join(tmpdir(), "warpscope-"));
  const solution = read(`static/lessons/${lesson}/solution.cu`);
  for (let student = 0; student < 20; student++) {
    writeFileSync(join(folder, `${student}.cu`), `${solution}// ${student}\n`);
  }
  const time = await timed(() =>
    execFileSync(command, ["grade", `static/lessons/${lesson}`, folder]),
  );
  rmSync(folder, { recursive: true });
  return time;
}

export async function features(browser) {
  const inFreshPage = async (measure) => {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
    const page = await context.newPage();
    await page.addInitScript(instrument);
    await appIn(page).open(SITE);
    const time = await measure(page);
    await context.close();
    return time;
  };
  const row = async (name, inputs, measure) => {
    const times = [];
    for (const input of inputs) times.push(ms(await measure(input)));
    console.log(`| ${name} | ${times.join(" | ")} |`);
  };
  console.log("\n| feature | small | large |\n|---|--:|--:|");
  for (const [name, measure] of Object.entries(FEATURES)) {
    await row(name, [12, 22], (power) => inFreshPage((page) => measure(appIn(page), power)));
  }
  await row("Checking an answer", LESSONS, (lesson) =>
    inFreshPage((page) => checkAnswer(page, lesson)),
  );
  await row("Grading 20 answers", LESSONS, gradeClass);
}

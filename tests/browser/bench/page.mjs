// Measures how the page feels: loading, typing, seeking, animating and resting.

import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { appIn } from "../page.mjs";
import { programs, read, SITE } from "../support.mjs";
import { instrument, megabytes, ms, paste, response, workerBytes } from "./timing.mjs";

const row = (what, figure) => console.log(`| ${what} | ${figure} |`);

async function retype(page, app) {
  await app.editor.focus();
  await page.keyboard.type(" ");
}

async function loading(page, app) {
  const bodies = [];
  page.context().on("response", (answer) => bodies.push(answer.body()));
  await app.open(SITE);
  await app.editor.waitFor();
  const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body).length);
  page.context().removeAllListeners("response");
  const kilobytes = Math.round(sizes.reduce((sum, size) => sum + size) / 1000);
  row("A first visit with the editor and fonts, gzipped", `${kilobytes} KB`);
  row("First picture", ms(await page.evaluate(() => window.firstPicture)));
  await app.press("Pause");
}

/** The slowest edit, and the slowest seek or step back, of each program. */
async function worst(page, app, sources, quiet) {
  const edits = [];
  const seeks = [];
  for (const source of sources) {
    await paste(page, app, source, quiet);
    edits.push(await response(page, () => retype(page, app), quiet));
    if (!(await page.getByLabel("Moment").isEnabled())) continue;
    for (const key of ["End", "ArrowLeft", "Home"]) {
      seeks.push(await response(page, () => app.key(key), 100));
    }
  }

  const spread = (times) => {
    times.sort((a, b) => a - b);
    return `median ${ms(times[times.length >> 1])}, worst ${ms(times.at(-1))}`;
  };
  return { edits: spread(edits), seeks: spread(seeks) };
}

async function responding(page, app) {
  const hasMain = (name) =>
    name.endsWith(".cu") && read(`static/lessons/${name}`).includes("int main");
  const all = readdirSync("static/lessons", { recursive: true }).filter(hasMain).sort();
  const files = all.filter((name, place) => dirname(name) !== dirname(all[place - 1] ?? ""));
  const lessonSources = files.map((name) => read(`static/lessons/${name}`));
  const lessons = await worst(page, app, lessonSources, 250);
  row(
    `From the pause in typing to the finished run, ${files.length} lessons' first programs`,
    lessons.edits,
  );
  row("A seek or a step back in them", lessons.seeks);

  await page.evaluate(() => Object.assign(window.noted, { longest: 0 }));
  const benchmarkSources = programs("tests/bench").map((program) => program.source);
  const benchmarks = await worst(page, app, benchmarkSources, 500);
  row("A seek or a step back in the benchmarks", benchmarks.seeks);
  const longest = await page.evaluate(() => window.noted.longest);
  row("Longest task on the main thread meanwhile", longest ? ms(longest) : "under 50 ms");
}

const saxpy = (threads) => read("tests/bench/saxpy.cu").replace("n = 1 << 20", `n = ${threads}`);

async function scaling(page, app) {
  for (const threads of [1_638_400, 16_384_000]) {
    await paste(page, app, saxpy(threads));
    const time = await response(page, () => retype(page, app));
    row(
      `saxpy with ${threads.toLocaleString("en")} threads`,
      `${ms(time)}, ${megabytes(await workerBytes(page))}`,
    );
  }
}

async function animating(page, app) {
  const wide = read("tests/bench/reduce.cu")
    .replaceAll("256", "1024")
    .replace("1 << 20", "1 << 14");
  await paste(page, app, wide.replace("128", "512"));
  for (const view of ["Warp", "GPU", "Memory", "Data", "Flow", "Profile"]) {
    await page.locator(".stage .tabs").getByText(view, { exact: true }).click();
    await app.key("Home");
    await app.press("Play");
    const frames = await page.evaluate(async () => {
      let count = 0;
      for (const end = performance.now() + 3000; performance.now() < end; count++) {
        await new Promise(requestAnimationFrame);
      }
      return count;
    });
    await app.press("Pause");
    row(
      `Playing the ${view} view, 1,024-thread blocks`,
      `${Math.round(frames / 3)} frames a second`,
    );
  }
}

async function resting(page, app) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const metric = async (name) => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find((entry) => entry.name === name).value;
  };

  await app.key("Home");
  // The browser collects garbage for some seconds after a page goes quiet.
  await setTimeout(20_000);
  const before = await metric("ProcessTime");
  await setTimeout(5000);
  const seconds = (await metric("ProcessTime")) - before;
  row("Processor time in five seconds of pause", ms(1000 * seconds));

  await response(page, () => app.type(read("static/examples/race.cu")));
  await app.open(SITE);
  await app.editor.click();
  await page.keyboard.press("ControlOrMeta+End");
  const used = [];
  for (const edits of [50, 500]) {
    for (let edit = 0; edit < edits; edit++) {
      await response(page, () => page.keyboard.press(edit % 2 ? "Backspace" : "Space"), 0);
    }
    await devtools.send("HeapProfiler.collectGarbage");
    const own = await page.evaluate(() => window.memory.buffer.byteLength);
    used.push(megabytes(own + (await workerBytes(page)) + (await metric("JSHeapUsedSize"))));
  }
  row("Memory before and after 500 edits", used.join(", "));
}

export async function page(browser) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const page = await context.newPage();
  await page.addInitScript(instrument);
  console.log("\n| in the page | |\n|---|--:|");
  for (const measure of [loading, responding, animating, scaling, resting]) {
    await measure(page, appIn(page));
  }
  await page.close();
}

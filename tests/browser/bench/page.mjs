// Measures how the page feels: loading, typing, seeking, animating and resting.

import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { appIn } from "../page.mjs";
import { programs, read, SITE } from "../support.mjs";

const row = (what, figure) => console.log(`| ${what} | ${figure} |`);
const ms = (time) => `${Math.round(time)} ms`;
const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

/** Runs in the page before its own code: notes requests to workers, answers, and long tasks. */
function instrument() {
  window.noted = { longest: 0 };
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (...message) {
    window.noted.asked ??= performance.now();
    this.onmessageerror ??= this.addEventListener("message", noteAnswer) ?? (() => {});
    postMessage.apply(this, message);
  };
  const noteAnswer = () =>
    requestAnimationFrame(() => {
      window.noted.drawn = performance.now();
    });
  new PerformanceObserver((list) => {
    window.noted.longest = Math.max(
      window.noted.longest,
      ...list.getEntries().map((it) => it.duration),
    );
  }).observe({ type: "longtask" });
  new MutationObserver(() => {
    if (document.querySelector(".stage canvas")) window.firstPicture ??= performance.now();
  }).observe(document, { childList: true, subtree: true });
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...source) => {
    const result = await instantiateStreaming(...source);
    window.memory = result.instance.exports.memory;
    return result;
  };
}

/** The time from the request that `act` causes to the frame after the worker's last answer. */
async function response(page, act, quiet = 400) {
  await page.evaluate(() => Object.assign(window.noted, { asked: null, drawn: null }));
  await act();
  const settled = await page.waitForFunction((quiet) => {
    const { asked, drawn } = window.noted;
    return drawn > asked && performance.now() > drawn + quiet && { time: drawn - asked };
  }, quiet);
  return (await settled.jsonValue()).time;
}

/** A pasted program plays, which would count as response, so this pauses it. */
async function paste(page, app, source, quiet) {
  await response(page, () => app.type(source), quiet);
  await app.key("Home");
  await setTimeout(100);
}

async function retype(page, app) {
  await app.editor.focus();
  await page.keyboard.type(" ");
}

const workerBytes = (page) =>
  page.workers()[0].evaluate("wasm_bindgen().then((exports) => exports.memory.buffer.byteLength)");

async function loading(page, app) {
  const bodies = [];
  page.context().on("response", (it) => bodies.push(it.body().then((body) => [it.url(), body])));
  await app.open(SITE);
  const sizes = (await Promise.all(bodies)).map(([url, body]) => [url, gzipSync(body).length]);
  // Nothing waits for the fonts, and the editor is asked for only after the first picture.
  const blocking = sizes.filter(([url]) => !/woff2|editor\.js/.test(url));
  page.context().removeAllListeners("response");
  row(
    "Gzipped before the first picture, fonts aside",
    `${Math.round(blocking.reduce((sum, it) => sum + it[1], 0) / 1000)} KB`,
  );
  row("First picture", ms(await page.evaluate(() => window.firstPicture)));
  await app.press("Pause");
}

/** The slowest edit, and the slowest seek or step back, of each program. */
async function worst(page, app, sources, quiet) {
  const [edits, seeks] = [[], []];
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
  return [spread(edits), spread(seeks)];
}

async function responding(page, app) {
  const files = readdirSync("static/lessons", { recursive: true }).filter(
    (name) => name.endsWith(".cu") && read(`static/lessons/${name}`).includes("int main"),
  );
  const lessons = await worst(
    page,
    app,
    files.map((it) => read(`static/lessons/${it}`)),
    250,
  );
  row(`From the pause in typing to the finished run, ${files.length} lesson programs`, lessons[0]);
  row("A seek or a step back in them", lessons[1]);
  await page.evaluate(() => Object.assign(window.noted, { longest: 0 }));
  const benchmarks = await worst(
    page,
    app,
    programs("tests/bench").map((it) => it.source),
    500,
  );
  row("A seek or a step back in the benchmarks", benchmarks[1]);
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
  for (const view of ["Warp", "GPU", "Memory", "Profile"]) {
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
  const metric = async (name) =>
    (await devtools.send("Performance.getMetrics")).metrics.find((it) => it.name === name).value;
  await app.key("Home");
  // The browser collects garbage for some seconds after a page goes quiet.
  await setTimeout(20_000);
  const before = await metric("ProcessTime");
  await setTimeout(5000);
  row(
    "Processor time in five seconds of pause",
    ms(1000 * ((await metric("ProcessTime")) - before)),
  );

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
  const page = await (
    await browser.newContext({ viewport: { width: 1440, height: 900 } })
  ).newPage();
  await page.addInitScript(instrument);
  console.log("\n| in the page | |\n|---|--:|");
  for (const measure of [loading, responding, animating, scaling, resting]) {
    await measure(page, appIn(page));
  }
  await page.close();
}

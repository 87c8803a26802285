// Times whole programs with every check on: the median of five runs in each place. A page's first
// run, a second after it has loaded, stands apart.

import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { embed, programs } from "../support.mjs";
import { megabytes, workerBytes } from "./timing.mjs";

export const command = `${process.env.CARGO_TARGET_DIR ?? "target"}/release/warpscope`;

async function median(expected, run) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const { stdout, milliseconds } = await run();
    if (stdout !== expected) throw new Error(`wrong output: ${stdout}`);
    times.push(milliseconds);
  }
  return Math.round(times.sort((a, b) => a - b)[2]);
}

function natively(name) {
  const started = performance.now();
  const stdout = execFileSync(command, ["run", `tests/bench/${name}.cu`], { encoding: "utf8" });
  return { stdout, milliseconds: performance.now() - started };
}

export async function simulation(browser) {
  console.log(
    "| program | command line, ms | Chromium, ms | its first run, ms |\n|---|--:|--:|--:|",
  );
  for (const { name, source, output } of programs("tests/bench")) {
    const page = await browser.newPage();
    const { load } = await embed(page);
    await setTimeout(1000);
    const first = Math.round((await load(source)).milliseconds);
    const inPage = await median(output, () => load(source));
    await page.close();
    const native = await median(output, () => natively(name));
    console.log(`| ${name} | ${native} | ${inPage} | ${first} |`);
  }
}

/** Programs at the size of a homework, once each. */
export async function large(browser) {
  console.log("\n| program | command line, s | Chromium, s | its memory |\n|---|--:|--:|--:|");
  for (const { name, source, output } of programs("tests/bench/large")) {
    const page = await browser.newPage();
    const { load } = await embed(page);
    const runs = [natively(`large/${name}`), await load(source)];
    if (runs.some((run) => run.stdout !== output)) throw new Error(`wrong output of ${name}`);
    const seconds = runs.map((run) => (run.milliseconds / 1000).toFixed(1));
    console.log(`| ${name} | ${seconds.join(" | ")} | ${megabytes(await workerBytes(page))} |`);
    await page.close();
  }
}

// Prints the benchmark's tables. Name "simulation", "large", "page" or "features" to get only
// that one.

import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { launchOptions, PORT } from "../support.mjs";
import { features } from "./features.mjs";
import { page } from "./page.mjs";
import { large, simulation } from "./simulation.mjs";

const wanted = process.argv[2];
const server = spawn(process.execPath, ["tests/browser/server.mjs", PORT]);
const browser = await chromium.launch(launchOptions);
try {
  await setTimeout(500);
  for (const table of [simulation, large, page, features]) {
    if (wanted === undefined || table.name === wanted) await table(browser);
  }
} finally {
  await browser.close();
  server.kill();
}

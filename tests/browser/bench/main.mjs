// Prints the benchmark's tables. Name "simulation", "large", "page" or "features" to get only that one.

import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { launchOptions, PORT } from "../support.mjs";
import { features } from "./features.mjs";
import { page } from "./page.mjs";
import { large, simulation } from "./simulation.mjs";

const server = spawn(process.execPath, ["tests/browser/server.mjs", PORT]);
const browser = await chromium.launch(launchOptions);
try {
  await setTimeout(500);
  for (const table of [simulation, large, page, features]) {
    if (table.name === (process.argv[2] ?? table.name)) await table(browser);
  }
} finally {
  await browser.close();
  server.kill();
}

import { defineConfig } from "@playwright/test";
import { launchOptions, PORT, SITE } from "./tests/browser/support.mjs";

export default defineConfig({
  testDir: "tests/browser",
  forbidOnly: true,
  // The tests watch animations, which a busy machine would starve.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { baseURL: SITE, viewport: { width: 1440, height: 900 } },
  projects: [
    { name: "chromium", testIgnore: "sites.spec.mjs", use: { launchOptions } },
    {
      // Firefox as its makers ship it, through WebDriver BiDi.
      name: "firefox",
      grep: /@firefox/,
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.FIREFOX },
      },
    },
    { name: "sites", testMatch: "sites.spec.mjs", use: { launchOptions } },
  ],
  webServer: { command: `node tests/browser/server.mjs ${PORT}`, url: SITE },
});

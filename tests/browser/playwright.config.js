import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.spec.js",
  outputDir: "results",
  reporter: "list",
  forbidOnly: true,
  workers: 2,
  fullyParallel: true,
  // Only what is broken takes this long.
  timeout: 420_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    // A spinner that is drawn without a GPU takes much of a core.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium-headless-shell" },
  },
});

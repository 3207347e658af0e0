import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    globalSetup: "test/support/global-setup.ts",
    reporters: process.env.CI ? ["default", "./test/support/no-skips.ts"] : ["default"],
    // Most tests wait on child processes.
    maxWorkers: 3,
  },
});

import { defineConfig } from "vitest/config";

const integration = "test/**/*.integration.test.ts";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.ts"], exclude: [integration], testTimeout: 120_000 } },
      { test: { name: "integration", include: [integration], testTimeout: 600_000, hookTimeout: 600_000 } },
    ],
  },
});

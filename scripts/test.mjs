import { spawnSync } from "node:child_process";
import { installPackages, ROOT } from "./install.mjs";

installPackages(ROOT, "--ignore-scripts");
for (const args of [
  ["--import", "tsx", "test/support/install-parts.ts"],
  ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)],
]) {
  const { status } = spawnSync(process.execPath, args, { cwd: ROOT, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

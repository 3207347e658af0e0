// Installs the real parts that the tests drive, and names the suites that must do without.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installPackages, ROOT } from "../../scripts/install.mjs";
import { findParts, TOOLS_DIR } from "./parts.ts";

const run = (command: string, ...args: string[]) =>
  spawnSync(command, args, {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  }).status === 0;
const fromDebian = (name: string) =>
  process.getuid?.() === 0 &&
  run("apt-get", "update", "-qq") &&
  run("apt-get", "install", "-qq", "--no-install-recommends", name);
const fromConda = (name: string, folder: string) =>
  run("micromamba", "create", "-qy", "-p", join(TOOLS_DIR, folder), "-c", "conda-forge", name);

const INSTALLERS = {
  bwrap: () => fromDebian("bubblewrap") || fromConda("bubblewrap", "bwrap"),
  gitea: () => fromConda("gitea", "gitea"),
  go: () => fromConda("go-nocgo", "go"),
  cargo: () => fromConda("rust", "cargo"),
  actionlint: () => fromConda("actionlint", "actionlint"),
  chromium: () => fromDebian("chromium"),
};

try {
  installPackages(join(ROOT, "test/agent-clis"));
} catch {
  console.error("The agent CLIs could not be installed.");
}
for (const [name, install] of Object.entries(INSTALLERS)) {
  if (findParts()[name]) continue;
  console.error(`Installing ${name}...`);
  install();
}

const suites = readdirSync(join(ROOT, "test"), { recursive: true }).filter((file) =>
  /^(?!agent-clis).*\.test\.ts$/.test(file),
);
const missing = Object.entries(findParts()).filter(([, path]) => !path);
for (const [name] of missing) {
  const needing = suites.filter((file) =>
    new RegExp(`parts(\\.${name}\\b|\\[)`).test(readFileSync(join(ROOT, "test", file), "utf8")),
  );
  console.error(
    `${name} could not be installed, so these suites are skipped in whole or part:\n  ${needing.join("\n  ")}`,
  );
}
if (missing.length > 0 && process.env.CI) process.exit(1);

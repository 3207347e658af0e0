import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { findHome } from "../../src/config/home.ts";
import { openStore } from "../../src/store/store.ts";
import { AGENT_CLI_DIR, parts } from "./parts.ts";
import { tempDir } from "./temp.ts";

export const CLI = fileURLToPath(new URL("../../dist/nightshift.js", import.meta.url));

/** The built CLI with a throwaway HOME and an emptied environment. */
export function createBot(options: { config?: object | string; env?: Record<string, string> } = {}) {
  const dir = tempDir();
  const userHome = join(dir, "home");
  const home = join(userHome, ".nightshift");
  mkdirSync(home, { recursive: true });
  shareCodeCache(join(home, "cache"));
  const folders = [dirname(process.execPath), AGENT_CLI_DIR, parts.bwrap && dirname(parts.bwrap), "/usr/bin", "/bin"];
  const env = {
    PATH: [...new Set(folders.filter(Boolean))].join(":"),
    HOME: userHome,
    TZ: "UTC",
    // A job asks the system's bus to hold off sleep, and no test may reach the real one.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${dir}/no-bus`,
    ...options.env,
  };

  /** Starts it. Awaiting the result gives `exitCode`, `stdout` and `stderr`. */
  const run = (...args: string[]) => {
    const child = execa(process.execPath, [CLI, ...args], {
      cwd: dir,
      env,
      extendEnv: false,
      reject: false,
      stdin: "ignore",
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  const configure = (config: object | string) =>
    writeFileSync(join(home, "config.yaml"), typeof config === "string" ? config : stringify(config));
  if (options.config) configure(options.config);

  return {
    /** A scratch folder, which is also the working directory. */
    dir,
    userHome,
    home,
    env,
    run,
    configure,
    /** Runs with `--json`, expects exit 0 and parses stdout. */
    async json(...args: string[]) {
      const { exitCode, stdout, stderr } = await run(...args, "--json");
      if (exitCode !== 0) throw new Error(`nightshift ${args.join(" ")} exited ${exitCode}\n${stderr}\n${stdout}`);
      return JSON.parse(stdout);
    },
    store: () => openStore(findHome(env), Date.now),
  };
}

/** Each test has a new home, and would compile the program again. So each starts from the fullest cache so far. */
function shareCodeCache(own: string) {
  const shared = join(dirname(CLI), "test-cache");
  const caches = (dir: string) => readdirSync(dir).filter((name) => /-v\d+\.\d+\.\d+$/.test(name));
  const size = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  for (const dir of [shared, own]) mkdirSync(dir, { recursive: true });
  for (const name of caches(shared)) copyFileSync(join(shared, name), join(own, name));
  onTestFinished(() => {
    for (const name of existsSync(own) ? caches(own) : []) {
      if (size(join(own, name)) <= size(join(shared, name))) continue;
      copyFileSync(join(own, name), join(shared, `${name}.${process.pid}`));
      renameSync(join(shared, `${name}.${process.pid}`), join(shared, name));
    }
  });
}

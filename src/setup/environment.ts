import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { type Env, type Home, packageDir } from "../config/home.ts";
import { findProgram, pathEntries, realPath } from "../sandbox/paths.ts";

/** Settings that say where things are. None can hold a secret, since others may be able to read a schedule. */
const CARRIED =
  /^(NIGHTSHIFT_SHARD|TZ|LANG|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|XDG_(CONFIG|DATA)_HOME|(CLAUDE|GH)_CONFIG_DIR|(CODEX|JAVA|CARGO|RUSTUP)_HOME|GOROOT)$/;
const TOOLS =
  `node npm pnpm yarn bun deno git gh bwrap srt rg claude codex opencode copilot python3 uv poetry cargo go java
  mvn gradle make cc`.split(/\s+/);
const SYSTEM_FOLDERS = ["/usr/bin", "/bin"];
/** Leaves room in a crontab line for the rest of the command. */
const LONG_PATH = 500;

/** The variables that a service is given, out of those of the shell that installs it. */
export function serviceEnvironment(home: Home, shell: Env): Record<string, string> {
  const carried = Object.entries(shell).filter(
    (entry): entry is [string, string] => CARRIED.test(entry[0]) && Boolean(entry[1]),
  );
  return {
    ...Object.fromEntries(carried),
    HOME: shell.HOME || homedir(),
    NIGHTSHIFT_HOME: home.dir,
    PATH: lastingPath(shell.PATH),
  };
}

/** The tools that the shell finds, and a service with this environment would not. */
export function shellOnlyTools(shell: Env, scheduled: Env): string[] {
  return TOOLS.filter((tool) => findProgram(tool, shell.PATH) && !findProgram(tool, scheduled.PATH));
}

/** Node and this program, by absolute paths. */
export function ownCommand(shell: Env): [string, string] {
  // A package manager's link to Node outlives an upgrade, where the versioned file behind it does not.
  const link = findProgram("node", lastingPath(shell.PATH));
  const node = link && realPath(link) === realPath(process.execPath) ? link : process.execPath;
  return [node, join(packageDir(), "dist", "nightshift.js")];
}

function lastingPath(shellPath: string | undefined): string {
  const folders = [...pathEntries(shellPath), dirname(process.execPath), ...SYSTEM_FOLDERS]
    // fnm gives each shell a link that is gone after a restart.
    .map((folder) => (folder.includes("fnm_multishells") ? realPath(folder) : folder))
    .filter((folder) => existsSync(folder));
  const whole = [...new Set(folders)];
  if (whole.join(delimiter).length <= LONG_PATH) return whole.join(delimiter);
  const used = TOOLS.map((tool) => whole.find((folder) => existsSync(join(folder, tool))));
  return whole.filter((folder) => used.includes(folder) || SYSTEM_FOLDERS.includes(folder)).join(delimiter);
}

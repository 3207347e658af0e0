import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import { resolvePath } from "../config/home.ts";
import type { Setup } from "./adapter.ts";
import { setupError } from "./credentials.ts";

/** A relative path starts at the config's folder, since cron's working folder means nothing. */
export function findProgram({ env, stateDir }: Setup, name: string, remedy: string): string {
  const isPath = name.includes("/");
  const wanted = isPath ? resolvePath(name, stateDir) : name;
  const found = which.sync(wanted, { path: env.PATH || "/usr/bin:/bin", nothrow: true });
  if (found) return resolve(found);
  throw setupError("agent-missing", `The agent ${wanted} is not ${isPath ? "a program" : "on the PATH"}`, remedy);
}

export function findCli(setup: Setup, name: string, npmPackage: string): string {
  const remedy = `Install it (npm install -g ${npmPackage}), or name its binary in agent.path.`;
  return findProgram(setup, setup.agent.path ?? name, remedy);
}

/** A path from the config that the agent is to read. */
export function shownPath({ stateDir }: Setup, given: string): string {
  const path = resolvePath(given, stateDir);
  if (!existsSync(path)) throw setupError("agent-path", `${path} does not exist`, "Correct it in agent.paths.");
  const closed = [stateDir, join(stateDir, "env")].filter(existsSync).map((secret) => realpathSync(secret));
  if (closed.includes(realpathSync(path))) {
    const cause = `The agent cannot be shown ${path}, which holds Nightshift's secrets`;
    throw setupError("agent-path", cause, "Name the variables that it needs in agent.env.");
  }
  return path;
}

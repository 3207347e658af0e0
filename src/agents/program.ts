import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import type { Setup } from "./adapter.ts";
import { setupError } from "./credentials.ts";

export interface Program {
  path: string;
  /** What must be mounted for it to start. */
  readable: string[];
}

export function expandHome({ env }: Setup, path: string): string {
  return env.HOME && /^~(\/|$)/.test(path) ? join(env.HOME, path.slice(1)) : path;
}

export function findProgram(setup: Setup, name: string, remedy: string): Program {
  const wanted = expandHome(setup, name);
  const found = which.sync(wanted, { path: setup.env.PATH ?? "/usr/bin:/bin", nothrow: true });
  if (!found) {
    const fault = wanted.includes("/") ? "is not an executable file" : "is not on the PATH";
    throw setupError("agent-missing", `The agent ${wanted} ${fault}`, remedy);
  }
  // An npm launcher starts a binary from a package beside its own.
  const packages = /^.*?\/node_modules(?=\/)/.exec(realpathSync(found));
  return { path: resolve(found), readable: packages ? [packages[0]] : [] };
}

export function findCli(setup: Setup, name: string, npmPackage: string): Program {
  const remedy = `Install it (npm install -g ${npmPackage}), or name its binary in agent.path.`;
  return findProgram(setup, setup.agent.path ?? name, remedy);
}

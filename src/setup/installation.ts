import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "../config/home.ts";
import type { SchedulerName, Service } from "./schedulers/scheduler.ts";

/** What was last installed, so that a scheduler's own formats never have to be read back. */
export interface Installation {
  scheduler: SchedulerName;
  service: Service;
  at: number;
}

export const TICK_NAME = "tick";

export function readInstallation(home: Home, name: string): Installation | undefined {
  return existsSync(fileOf(home, name)) ? JSON.parse(readFileSync(fileOf(home, name), "utf8")) : undefined;
}

export function saveInstallation(home: Home, name: string, installation: Installation): void {
  mkdirSync(dirname(fileOf(home, name)), { recursive: true, mode: 0o700 });
  writeFileSync(fileOf(home, name), JSON.stringify(installation));
}

export function forgetInstallation(home: Home, name: string): void {
  rmSync(fileOf(home, name), { force: true });
}

function fileOf(home: Home, name: string): string {
  return join(dirname(home.database), "services", `${name}.json`);
}

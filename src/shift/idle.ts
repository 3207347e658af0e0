import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { Home } from "../config/home.ts";

// An idle tick loads little more than this file, so it must import nothing heavy.

/** A skip that stays true for a while, unless one of the files that it rests on changes. */
export interface IdleNote {
  from: number;
  until: number;
  stamp: string;
  reason: string;
}

type Files = Pick<Home, "config" | "envFile" | "wake" | "idle">;

/** Take it before reading anything, so that a change made during the tick is not missed. */
export function stampOf({ config, envFile, wake }: Files): string {
  const stats = [config, envFile, wake].map((file) => statSync(file, { bigint: true, throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.ino}:${stat?.ctimeNs}:${stat?.size}`).join();
}

/** Why there is nothing to do, if the last tick's word for it still holds. */
export function idleReason(home: Files, now: number): string | undefined {
  try {
    const { from, until, stamp, reason }: IdleNote = JSON.parse(readFileSync(home.idle, "utf8"));
    return from <= now && now < until && stamp === stampOf(home) ? reason : undefined;
  } catch {
    return undefined;
  }
}

export function noteIdle(home: Files, note: IdleNote | undefined): void {
  if (note) writeFileSync(home.idle, JSON.stringify(note));
  else rmSync(home.idle, { force: true });
}

/** Makes the next tick look properly. Any command may have given it something to do. */
export function wake(home: Files): void {
  try {
    writeFileSync(home.wake, "");
  } catch {
    // With no home, or a full disk, there is no note either that could last.
  }
}

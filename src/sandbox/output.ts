import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeError, NightshiftError } from "../model/errors.ts";

const TAIL_BYTES = 16 * 1024;
const CUT_NOTE = Buffer.from("\n[the rest of the output was not stored]\n");

export type Redact = (text: string) => string;

/** What is kept of a process's output: its start in a file and its end in memory, both without secrets. */
export interface Output {
  add(wholeLines: Buffer): void;
  tail(): string;
  close(): void;
}

export function keepOutput(file: string | undefined, storedBytes: number, redact: Redact): Output {
  const descriptor = file === undefined ? undefined : storing(() => create(file));
  let room = storedBytes;
  let isCut = false;
  const recent: string[] = [];
  let recentLength = 0;

  const store = (into: number, text: string): void => {
    let bytes: Buffer = Buffer.from(redact(text));
    isCut = bytes.length > room;
    if (isCut) {
      const kept = bytes.subarray(0, Math.max(0, room - CUT_NOTE.length));
      bytes = Buffer.concat([kept, CUT_NOTE]).subarray(0, room);
    }
    room -= bytes.length;
    storing(() => writeFileSync(into, bytes));
  };

  return {
    add(wholeLines: Buffer): void {
      const text = wholeLines.toString();
      if (descriptor !== undefined && !isCut) store(descriptor, text);
      recent.push(text);
      recentLength += text.length;
      while (recentLength - (recent[0]?.length ?? 0) >= TAIL_BYTES) recentLength -= recent.shift()?.length ?? 0;
    },
    // Redacted before it is cut, or the cut could leave the second half of a secret.
    tail: (): string =>
      Buffer.from(redact(recent.join("")))
        .subarray(-TAIL_BYTES)
        .toString()
        .replace(/^\uFFFD+/, ""),
    close(): void {
      if (descriptor !== undefined) storing(() => closeSync(descriptor));
    },
  };
}

function create(file: string): number {
  mkdirSync(dirname(file), { recursive: true });
  return openSync(file, "w", 0o600);
}

/** Runs a write, and reports a full disk as something that will pass. */
export function storing<T>(write: () => T): T {
  try {
    return write();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ENOSPC" && code !== "EDQUOT") throw error;
    throw new NightshiftError({
      code: "disk-full",
      reach: "passing",
      cause: `The disk is full (${describeError(error)})`,
      remedy: "Free some space. The job resumes on the next run.",
    });
  }
}

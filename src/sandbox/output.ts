import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeError, NightshiftError } from "../model/errors.ts";

const TAIL_BYTES = 16 * 1024;
/** Far more than the tail, so that a secret which straddles the tail's start is still seen whole. */
const RECENT_BYTES = 16 * TAIL_BYTES;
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
  const recent = Buffer.allocUnsafe(2 * RECENT_BYTES);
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
      if (descriptor !== undefined && !isCut) store(descriptor, wholeLines.toString());
      const added = wholeLines.subarray(-RECENT_BYTES);
      if (recentLength + added.length > recent.length) {
        recentLength = recent.copy(recent, 0, recentLength - RECENT_BYTES, recentLength);
      }
      recentLength += added.copy(recent, recentLength);
    },
    // Redacted before it is cut, or the cut could leave the second half of a secret.
    tail: (): string =>
      Buffer.from(redact(recent.toString("utf8", 0, recentLength)))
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
    throw diskFull(describeError(error));
  }
}

export function diskFull(detail: string): NightshiftError {
  const remedy = "Free some space. The job resumes on the next run.";
  return new NightshiftError({ code: "disk-full", reach: "passing", cause: `The disk is full (${detail})`, remedy });
}

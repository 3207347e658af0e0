import { closeSync, existsSync, fstatSync, openSync, readFileSync, statSync } from "node:fs";

export interface LogRecord {
  time: number;
  level: string;
  msg: string;
  job?: string;
  [field: string]: unknown;
}

/** Each call gives the records that came since the last, the first call all that are kept. It follows a rotation. */
export function openLogReader(file: string): () => LogRecord[] {
  let descriptor: number | undefined;
  let pending = existsSync(`${file}.1`) ? readFileSync(`${file}.1`) : Buffer.alloc(0);
  const drain = (): void => {
    // Given a descriptor, this reads on from where it stopped.
    if (descriptor !== undefined) pending = Buffer.concat([pending, readFileSync(descriptor)]);
  };
  return () => {
    const current = statSync(file, { throwIfNoEntry: false })?.ino;
    drain();
    if (current !== undefined && (descriptor === undefined || fstatSync(descriptor).ino !== current)) {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = openSync(file, "r");
      drain();
    }
    const end = pending.lastIndexOf("\n") + 1;
    const lines = pending.subarray(0, end).toString().split("\n");
    pending = pending.subarray(end);
    return lines.filter(Boolean).flatMap(parseLine);
  };
}

/** A kill or a full disk can leave half a line. */
function parseLine(line: string): LogRecord[] {
  try {
    const record = JSON.parse(line);
    return typeof record.time === "number" ? [record] : [];
  } catch {
    return [];
  }
}

import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Logger, pino } from "pino";

export type { Logger };

const MAX_FILE_BYTES = 5 * 1024 * 1024;
const MAX_FIELD_LENGTH = 2000;

/** JSON lines without secrets. The file and its one predecessor, `.1`, hold 10 MB at most. */
export function openLog(file: string, redact: (text: string) => string): Logger {
  mkdirSync(dirname(file), { recursive: true });
  // Redacting comes first, so that a cut cannot leave half a secret behind.
  const clean = (value: unknown): unknown =>
    typeof value === "string" ? redact(value).slice(0, MAX_FIELD_LENGTH) : value;
  const write = (line: string): void => {
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES) renameSync(file, `${file}.1`);
      appendFileSync(file, `${JSON.stringify(JSON.parse(line), (_, value) => clean(value))}\n`);
    } catch {
      // A log that cannot be written must not stop the work that it describes.
    }
  };
  return pino({ level: "trace", base: null, formatters: { level: (level) => ({ level }) } }, { write });
}

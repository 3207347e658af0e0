import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";

const MOST_BYTES = 4 * 1024 * 1024;

/**
 * Up to 4 MB of a file in a folder that the agent can write, and so can swap for a symlink, a pipe or a huge file.
 * Whatever is not a plain file reads as empty.
 */
export function readAgentFile(path: string, position = 0): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(MOST_BYTES, fstatSync(descriptor).size - position)));
    return buffer.subarray(0, readSync(descriptor, buffer, { position }));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Each call gives the whole lines that a CLI has added to its log since the last. */
export function followLog(locate: () => string | undefined): () => string[] {
  let path: string | undefined;
  let position = 0;
  return () => {
    path ??= locate();
    if (!path) return [];
    const added = readAgentFile(path, position);
    const whole = added.lastIndexOf("\n") + 1;
    // A line that fills the buffer is passed over.
    position += whole === 0 && added.length === MOST_BYTES ? MOST_BYTES : whole;
    return added.toString("utf8", 0, whole).split("\n").filter(Boolean);
  };
}

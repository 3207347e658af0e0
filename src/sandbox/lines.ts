const MAX_LINE_BYTES = 8 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface LineReader {
  push(chunk: Buffer): void;
  /** Hands over a last line that has no newline. */
  end(): void;
}

/**
 * Regroups a stream into runs of whole lines, so that neither a character nor a secret is ever cut in two.
 * A run is valid only during the call. Chunks are a pipe's, so far shorter than the longest line.
 */
export function readLines(onRun: (run: Buffer) => void, onDropped: () => void): LineReader {
  // Allocated once: untouched pages cost nothing, and a flood of long lines leaves no garbage.
  const open = Buffer.allocUnsafeSlow(MAX_LINE_BYTES + 1);
  let length = 0;

  const extend = (bytes: Buffer): void => {
    if (length < open.length) bytes.copy(open, length);
    length += bytes.length;
  };
  const finish = (limit: number): void => {
    if (length > limit) onDropped();
    else if (length > 0) onRun(open.subarray(0, length));
    length = 0;
  };

  return {
    push(chunk: Buffer): void {
      const first = chunk.indexOf(NEWLINE) + 1;
      const last = chunk.lastIndexOf(NEWLINE) + 1;
      if (first > 0) {
        extend(chunk.subarray(0, first));
        finish(MAX_LINE_BYTES + 1);
        if (last > first) onRun(chunk.subarray(first, last));
      }
      extend(chunk.subarray(last));
    },
    end: (): void => finish(MAX_LINE_BYTES),
  };
}

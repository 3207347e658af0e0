import type { FileChange } from "../model/change.ts";
import type { Position } from "../model/job.ts";
import type { Git } from "./git.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_TOTAL_BYTES = 48 * 1024 * 1024;
const STATUSES: Readonly<Record<string, FileChange["status"]>> = { A: "added", D: "deleted", R: "renamed" };

/** Every path that differs between two commits, read from git's objects. */
export async function readChanges(git: Git, { base, head }: Position): Promise<FileChange[]> {
  const fields = await git.fields(["diff", "--raw", "-z", "--no-abbrev", "--find-renames", base, head]);
  const entries = [];
  for (let index = 0; index < fields.length; ) {
    const [oldMode = "", mode = "", oldId = "", newId = "", status = ""] = (fields[index++] ?? "").slice(1).split(" ");
    const oldPath = status.startsWith("R") ? fields[index++] : undefined;
    const blob = (blobMode: string, id: string): string | undefined => (/^1[02]0/.test(blobMode) ? id : undefined);
    const sides = { before: blob(oldMode, oldId), after: blob(mode, newId) };
    entries.push({
      path: fields[index++] ?? "",
      oldPath,
      mode,
      status: STATUSES[status.charAt(0)] ?? "modified",
      ...sides,
    });
  }
  const ids = new Set(entries.flatMap(({ before, after }) => [before, after].filter((id) => id !== undefined)));
  const [blobs, hunks] = await Promise.all([readBlobs(git, [...ids]), readHunks(git, { base, head })]);

  return entries.map((entry) => {
    const [before = null, after = null] = [entry.before, entry.after].map((id) => blobs.get(id ?? ""));
    const oversized = [entry.before, entry.after].some((id) => id && !blobs.has(id));
    const binary = [before, after].some((content) => content?.subarray(0, 8000).includes(0));
    const whole = (content: Buffer | null): string[] =>
      content?.length && !binary && entry.before !== entry.after
        ? content.toString().replace(/\n$/, "").split("\n")
        : [];
    const lines = hunks.get(`${entry.before}..${entry.after}`) ?? {
      addedLines: whole(after),
      removedLines: whole(before),
    };
    return { ...entry, before, after, oversized, binary, ...lines };
  });
}

/** Leaves out what would not fit in memory. */
async function readBlobs(git: Git, ids: string[]): Promise<Map<string, Buffer>> {
  const sizes = (await git.text(["cat-file", "--batch-check=%(objectsize)"], { input: ids.join("\n") })).split("\n");
  let room = MAX_TOTAL_BYTES;
  const wanted = ids
    .map((id, index) => ({ id, size: Number(sizes[index]) }))
    .filter(({ size }) => {
      if (size > Math.min(MAX_FILE_BYTES, room)) return false;
      room -= size;
      return true;
    });
  const output = await git.bytes(["cat-file", "--batch=%(objectname)"], {
    input: wanted.map(({ id }) => id).join("\n"),
  });
  let offset = 0;
  return new Map(
    wanted.map(({ id, size }) => {
      const start = offset + id.length + 1;
      offset = start + size + 1;
      return [id, output.subarray(start, start + size)];
    }),
  );
}

type Lines = Pick<FileChange, "addedLines" | "removedLines">;

/** The changed lines of edited text files, by `oldBlob..newBlob`, which needs no parsing of quoted paths. */
async function readHunks(git: Git, { base, head }: Position): Promise<Map<string, Lines>> {
  const options = ["--unified=0", "--full-index", "--find-renames", "--diff-filter=MR"];
  const patch = await git.with("-c", `core.bigFileThreshold=${MAX_FILE_BYTES}`).text(["diff", ...options, base, head]);
  const hunks = new Map<string, Lines>();
  for (const section of `\n${patch}`.split("\ndiff --git ")) {
    const blobs = /\nindex (\w+\.\.\w+)/.exec(section)?.[1];
    const start = section.indexOf("\n@@ ");
    if (!blobs || start < 0) continue;
    const lines = section.slice(start).split("\n");
    const marked = (sign: string): string[] =>
      lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    hunks.set(blobs, { addedLines: marked("+"), removedLines: marked("-") });
  }
  return hunks;
}

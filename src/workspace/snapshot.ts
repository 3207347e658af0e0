import { once } from "../model/async.ts";
import type { Commit, Snapshot } from "../model/snapshot.ts";
import type { Git } from "./git.ts";

export async function createSnapshot(git: Git, commit: string): Promise<Snapshot> {
  const paths: string[] = [];
  const blobs = new Map<string, string>();
  for (const entry of await git.fields(["ls-tree", "-r", "-z", "--full-tree", commit])) {
    const tab = entry.indexOf("\t");
    const path = entry.slice(tab + 1);
    paths.push(path);
    if (entry.startsWith("100")) blobs.set(path, entry.slice("100644 blob ".length, tab));
  }
  const texts = new Map<string, Promise<string>>();
  return {
    commit,
    paths,
    async read(path) {
      const blob = blobs.get(path);
      if (blob && !texts.has(path))
        texts.set(
          path,
          git.bytes(["cat-file", "blob", blob]).then((bytes) => new TextDecoder().decode(bytes)),
        );
      return texts.get(path);
    },
    sizes: once(async () => {
      const sizes = await git.text(["cat-file", "--batch-check=%(objectsize)", "--buffer"], {
        input: [...blobs.values()].join("\n"),
      });
      const lines = sizes.split("\n");
      return new Map([...blobs.keys()].map((path, index) => [path, Number(lines[index])]));
    }),
    log: ({ limit, after }) => readLog(git, commit, [`--max-count=${limit}`, ...(after ? [`^${after}`] : [])]),
    lastTag: async () => (await git.text(["describe", "--tags", "--abbrev=0", commit], { allow: [128] })) || undefined,
    async grep(pattern, perFile) {
      const output = await git.text(["grep", "-z", "-I", "-n", "-E", "-e", pattern, commit], { allow: [1] });
      const seen = new Map<string, number>();
      return [...output.matchAll(/\w+:([^\0]+)\0(\d+)\0([^\n]*)\n?/gy)].flatMap(([, path = "", line, text = ""]) => {
        seen.set(path, (seen.get(path) ?? 0) + 1);
        return (seen.get(path) ?? 0) > perFile ? [] : [{ path, line: Number(line), text: text.slice(0, 500) }];
      });
    },
  };
}

async function readLog(git: Git, commit: string, range: string[]): Promise<Commit[]> {
  const format = "--format=%x00%x00%H%x00%aN%x00%aE%x00%at%x00%s";
  const options = ["-z", "--no-merges", "--no-renames", "--name-only", "--ignore-missing", format];
  const output = await git
    .with("-c", `mailmap.blob=${commit}:.mailmap`)
    .text(["log", ...options, ...range, commit, "--"]);
  return output
    .split(/\0\0(?=[0-9a-f]{40,64}\0)/)
    .slice(1)
    .map((record) => {
      const [id = "", author = "", email = "", seconds, subject = "", ...paths] = record.split("\0");
      return {
        id,
        author,
        email,
        at: Number(seconds) * 1000,
        subject,
        paths: paths.map((path) => path.replace(/^\n/, "")).filter(Boolean),
      };
    });
}

import { DAY } from "../../../src/model/time.ts";
import { createGit } from "../../../src/workspace/git.ts";
import { createSnapshot } from "../../../src/workspace/snapshot.ts";
import { git } from "../../support/git.ts";
import { tempDir, writeFiles } from "../../support/temp.ts";

export const NOW = Date.UTC(2030, 5, 15);
const ADA = "Ada Example <ada@example.invalid>";
export const BEN = "Ben Example <ben@example.invalid>";

/** A real repo whose commits have chosen authors and ages. */
export function history() {
  const dir = tempDir();
  git(dir, "init", "-q", "-b", "main");
  let edits = 0;
  const write = (files, { by = ADA, daysAgo = 1, subject = "Change files" } = {}) => {
    writeFiles(dir, files);
    git(dir, "add", "-A");
    const date = new Date(NOW - daysAgo * DAY).toISOString();
    git(dir, "commit", "-q", "--allow-empty", "-m", subject, `--author=${by}`, `--date=${date}`);
  };
  const head = () => git(dir, "rev-parse", "HEAD");
  return {
    dir,
    write,
    head,
    edit(path, { times = 1, ...details } = {}) {
      for (let i = 0; i < times; i++) write({ [path]: `edit ${edits++}\n` }, details);
    },
    snapshot: () => createSnapshot(createGit({ PATH: process.env.PATH }, ["-C", dir]), head()),
  };
}

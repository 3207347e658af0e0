import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findHome, resolvePath } from "../../config/home.ts";
import { describeError, usageError } from "../../model/errors.ts";
import { localDate } from "../../report/calendar.ts";
import type { Page } from "../../report/page/blocks.ts";
import { jobPage } from "../../report/page/job.ts";
import { pageAsMarkdown } from "../../report/page/markdown.ts";
import { nightPage } from "../../report/page/night.ts";
import { tellStory } from "../../report/story.ts";
import { openStore, type Store } from "../../store/store.ts";
import { checkRecord } from "../../store/verify.ts";
import type { DefineCommand } from "../command.ts";
import { findJob, ID_HELP } from "../jobs/find-job.ts";
import { parseSince, SINCE_HELP } from "./since.ts";

export const reportCommand: DefineCommand = (command, terminal) => {
  command
    .argument("[id]", `${ID_HELP}; without one, the last 24 hours`)
    .option("--since <when>", SINCE_HELP)
    .option("--md", "print Markdown instead")
    .option("-o, --out <file>", "where to write it")
    .action(async (typed: string | undefined, { since, md, out }: { since?: string; md?: boolean; out?: string }) => {
      if (typed !== undefined && since)
        throw usageError("--since does not go with a job's id", "Give one or the other.");
      const now = Date.now();
      const home = findHome(terminal.env);
      const store = openStore(home, Date.now);
      const id = typed === undefined ? undefined : findJob(store, typed).id;
      const page =
        id === undefined
          ? nightPage(store, { since: parseSince(since ?? "24h", now), until: now })
          : await pageOfJob(store, id, now);
      if (md && !out) return terminal.print(pageAsMarkdown(page).trimEnd());

      const name = `${id ?? `night-${localDate(now)}`}.html`;
      const file = out ? resolvePath(out, terminal.cwd) : join(home.reports, name);
      const content = md ? pageAsMarkdown(page) : (await import("../../report/page/html.ts")).pageAsHtml(page);
      try {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content, { mode: 0o600 });
      } catch (error) {
        throw usageError(`Cannot write the report: ${describeError(error)}`, "Name a file with --out.");
      }
      terminal.print(file);
    });
};

async function pageOfJob(store: Store, id: string, now: number): Promise<Page> {
  const story = tellStory(store.journal.of(id), { now, integrity: await checkRecord(store, [id]) });
  if (!story) throw new Error(`Job ${id} is missing from the journal`);
  return jobPage(story, store.evidence.dir);
}

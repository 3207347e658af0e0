import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "../../config/home.ts";
import { liveJob } from "../../report/status.ts";
import { type Story, tellStory } from "../../report/story.ts";
import { heldSince } from "../../store/lock.ts";
import { openStore } from "../../store/store.ts";
import type { DefineCommand } from "../command.ts";
import { findJob, ID_HELP } from "./find-job.ts";
import { withIsoTimes } from "./job-view.ts";
import { describeStory } from "./show-view.ts";

export const showCommand: DefineCommand = (command, terminal) => {
  command
    .argument("<id>", ID_HELP)
    .option("--json", "print JSON")
    .action((typed: string, options: { json?: boolean }) => {
      const home = findHome(terminal.env);
      const store = openStore(home, Date.now);
      const told = tellStory(store.journal.of(findJob(store, typed).id), { now: Date.now() }) as Story;
      const story = { ...told, job: liveJob(told.job, heldSince(home.lock)) };
      const file = story.diff && join(home.evidence, story.diff.file);
      const patch = file && existsSync(file) ? readFileSync(file, "utf8") : undefined;
      if (options.json) terminal.printJson(withIsoTimes({ ...story, patch }));
      else terminal.print(describeStory(story, { patch, evidenceDir: home.evidence, colour: terminal.colour }));
    });
};

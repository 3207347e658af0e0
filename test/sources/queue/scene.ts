import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { approvePlan } from "../../../src/sources/queue/changes.ts";
import { findPlan } from "../../../src/sources/queue/plans.ts";
import { localScene } from "../../support/site.ts";

/** An implement step that runs the shell line between `[[` and `]]` in its phase, and answers plainly. */
export const OBEDIENT = `const line = /<phase>[^]*?\\[\\[(.*)\\]\\][^]*?<\\/phase>/.exec(prompt)?.[1];
  if (line) sh(line);
  answer({ files_modified: [], summary: line ? "Did the phase" : "Did nothing" })`;

/** Short ways to drive the plan commands of a scene's bot. */
export function withPlans<Scene extends { bot; repo: string }>(scene: Scene) {
  const { bot, repo } = scene;
  let files = 0;
  const add = async (text: string, ...flags: (string | object)[]) => {
    const args = flags.flatMap((flag) => {
      if (typeof flag === "string") return flag;
      const file = join(bot.dir, `phases-${++files}.yaml`);
      writeFileSync(file, stringify(flag));
      return ["--phases", file];
    });
    return (await bot.json("plan", "add", text, "--repo", repo, ...args)).id;
  };
  return {
    ...scene,
    /** An object among the flags is the list of phases. */
    add,
    async queue(text: string, ...flags: (string | object)[]) {
      const id = await add(text, ...flags);
      const store = bot.store();
      approvePlan(store, findPlan(store, id), { unlock: false, now: Date.now() });
      return id;
    },
    runPlans: async (...flags: string[]) => (await bot.json("run", "--now", "--plans", ...flags)).jobs,
    /** The steps of this name that a job finished. */
    stepsOf: (job: string, name: string) =>
      bot
        .store()
        .journal.of(job)
        .flatMap(({ event }) => (event.type === "step-finished" && event.key.startsWith(`${name}#`) ? event : [])),
  };
}

export function planScene(options: Parameters<typeof localScene>[0] = {}) {
  return withPlans(localScene({ ...options, steps: { implement: OBEDIENT, ...options.steps } }));
}

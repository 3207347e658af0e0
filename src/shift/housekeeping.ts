import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../model/time.ts";
import { createFiles, repoSlug } from "../workspace/files.ts";
import { createGit } from "../workspace/git.ts";
import type { Context } from "./context.ts";
import { loadJob } from "./resume.ts";

const LAST_TIDY_KEY = "last-tidy";
const CACHE_DAYS = 7;
const READING_DAYS = 90;

/** Clears what is no longer needed: checkouts after every shift, and the rest once a day. The lock must be held. */
export async function tidyUp({ home, env, config, store, clock }: Context): Promise<void> {
  const files = createFiles(env);
  const entries = (dir: string): string[] => (existsSync(dir) ? readdirSync(dir) : []);
  const clear = async (dir: string, isDue: (name: string) => boolean): Promise<void> => {
    for (const name of entries(dir).filter(isDue)) await files.remove(join(dir, name));
  };
  await clear(home.checkouts, () => true);

  const now = clock();
  if (now - (store.state.get<number>(LAST_TIDY_KEY) ?? 0) < DAY) return;
  const cutOff = now - config.keep_days * DAY;
  const unusedSince = (dir: string, name: string, at: number): boolean => statSync(join(dir, name)).mtimeMs < at;

  for (const { id, state, startedAt } of store.jobs.unfinished()) {
    const progressAt = store.journal.of(id).findLast(({ event }) => event.type === "step-finished")?.at ?? startedAt;
    if (state === "waiting" || progressAt >= cutOff) continue;
    store.journal.append(id, {
      type: "job-ended",
      outcome: "blocked",
      reason: `It could not go on for ${config.keep_days} days.`,
    });
  }
  const isOver = (id: string): boolean => {
    const job = store.jobs.get(id);
    return job?.state === "ended" && job.updatedAt < cutOff;
  };
  // The journal says so first, so that `verify` never misses a file that it expects.
  for (const id of entries(home.evidence).filter(isOver)) store.journal.append(id, { type: "evidence-cleared" });
  await clear(home.evidence, isOver);
  await clear(home.jobs, (name) => name.endsWith(".partial") || isOver(name.replace(/\.git$/, "")));

  const borrowed = new Set(
    entries(home.jobs)
      .map((name) => name.replace(/\.git$/, ""))
      .filter((id) => store.jobs.get(id))
      .map((id) => `${repoSlug(loadJob(store, id).repo)}.git`),
  );
  await clear(
    home.mirrors,
    (name) => name.endsWith(".partial") || (!borrowed.has(name) && unusedSince(home.mirrors, name, cutOff)),
  );
  // Packing drops nothing, since jobs may still borrow objects that a force-push left behind.
  for (const name of entries(home.mirrors)) {
    const git = createGit(env).with("--git-dir", join(home.mirrors, name));
    if (!unusedSince(home.mirrors, name, now - DAY))
      await git
        .with("-c", "gc.auto=2000", "-c", "gc.autoDetach=false")
        .text(["gc", "--auto", "--quiet", "--prune=never"]);
  }
  await clear(home.installs, (name) => unusedSince(home.installs, name, now - CACHE_DAYS * DAY));
  await clear(home.codeCache, (name) => unusedSince(home.codeCache, name, now - CACHE_DAYS * DAY));
  store.readings.clearBefore(now - READING_DAYS * DAY);
  store.state.set(LAST_TIDY_KEY, now);
}

import type { Offer } from "../../../forge/forge.ts";
import { once } from "../../../model/async.ts";
import type { Demand } from "../../source.ts";
import { findDashboard } from "../attention/boxes.ts";
import { catalogueOffers, isStale, readLedger, storedLedgers } from "../attention/ledger.ts";
import { readOpenOffers } from "../attention/open-work.ts";
import { isReport } from "../attention/trace.ts";
import { type Candidate, skipBadEntry } from "../discover.ts";
import { type Plan, type Question, type Situation, type Standing, select } from "./select.ts";
import { openFiles, standingOf } from "./standing.ts";

/** How the repos stand now. */
export interface Overview {
  standings: Standing[];
  /** Our open pull requests and issues, from every source. */
  offers: Offer[];
  /** Runs the selection, and reads what it asks for. */
  plan(situation: Omit<Situation, "standings">): Promise<Plan>;
}

/** It costs one request, and more only for the repos in which something has happened. */
export async function readOverview(repos: readonly Candidate[], demand: Demand): Promise<Overview> {
  const offers = (await readOpenOffers(demand, repos)).filter((offer) => !isReport(offer));
  const open = catalogueOffers(offers, demand);
  const stored = new Map(storedLedgers(demand).map((ledger) => [ledger.repo.name, ledger]));
  const readers = new Map(
    repos.map((repo) => [
      repo,
      { ledger: once(() => readLedger(repo, demand)), files: once(async () => openFiles(repo, demand)) },
    ]),
  );

  async function answer(question: Question): Promise<unknown> {
    const reader = readers.get(question.repo);
    if (question.about === "ledger") return reader?.ledger();
    const files = await reader?.files();
    if (question.about === "look") return files?.look(question.task, question.hasIssue);
    const wishes = await files?.wishes();
    if (wishes && "unreadable" in wishes) demand.warn(`${question.repo.name}: ${wishes.against}`);
    return wishes;
  }
  const orSkip = <Answer>(
    repo: Candidate,
    reading: Promise<Answer> | undefined,
  ): Promise<Answer | undefined> | undefined => reading?.catch((error) => void skipBadEntry(repo.name, error, demand));

  const standings: Standing[] = [];
  for (const repo of repos) {
    const known = stored.get(repo.name);
    const dashboard = findDashboard(offers, repo.name);
    const isOld = known && (isStale(known, open, demand) || (dashboard?.updatedAt ?? 0) > known.readAt);
    const ledger = isOld ? await orSkip(repo, readers.get(repo)?.ledger()) : known;
    standings.push(standingOf(repo, { ledger, dashboard }, demand));
  }
  return {
    standings,
    offers,
    async plan(situation) {
      const selection = select({ ...situation, standings });
      let state = selection.next();
      while (!state.done) state = selection.next(await orSkip(state.value.repo, answer(state.value)));
      return state.value;
    },
  };
}

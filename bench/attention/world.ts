import { findHome } from "../../src/config/home.ts";
import { type Config, configSchema } from "../../src/config/schema.ts";
import type { Task } from "../../src/config/task-schema.ts";
import type { ListedRepo, Offer } from "../../src/forge/forge.ts";
import type { Ending, JobSummary } from "../../src/model/job.ts";
import type { Marker } from "../../src/model/marker.ts";
import { type CostTier, TIER_TOKENS } from "../../src/model/task.ts";
import { DAY } from "../../src/model/time.ts";
import { capReached, repeats, toOpenWork } from "../../src/sources/catalogue/attention/caps.ts";
import type { Ledger } from "../../src/sources/catalogue/attention/trace.ts";
import type { Candidate } from "../../src/sources/catalogue/discover.ts";
import { loadCatalogue } from "../../src/sources/catalogue/load.ts";
import { takesRoom } from "../../src/sources/catalogue/selection/eligibility.ts";
import { diagnose } from "../../src/sources/upkeep/needs.ts";
import { createDice, type Dice } from "../harvest/dice.ts";
import type { Owner, Scene } from "./owners.ts";
import type { Policy } from "./policies.ts";

export const NIGHTS = 180;
const REPOS = 8;
const STORE_LOST_ON = [60, 120];
const CHANCE = {
  fits: 0.6,
  probePasses: 0.7,
  findsSomething: 0.7,
  samePatch: 0.3,
  redCi: 0.1,
  conflict: 0.03,
  repaired: 0.7,
};
const SHIPPED = loadCatalogue(findHome({ HOME: "/nonexistent" })).tasks;

interface Item extends Offer {
  fault?: "conflict" | "ci";
  said: Marker[];
  triedAt: number[];
}

export interface World {
  config: Config;
  tasks: readonly Task[];
  repos: readonly ListedRepo[];
  now: number;
  luck: Dice;
  /** The forge, newest first. */
  offers: Item[];
  /** The store, newest first. */
  jobs: JobSummary[];
  ledgers: Map<string, Ledger>;
  fits(repo: Candidate, task: Task): boolean;
}

export interface Tally {
  pulls: number;
  merges: number;
  tokens: number;
  /** In the last 90 nights. */
  lateTokens: number;
  duplicates: number;
  overCap: number;
}

export interface Trial {
  policy: Policy;
  createOwner(scene: Scene): Owner;
  seed: number;
  /** Leaves out the tasks that file issues, so that every job competes for merges. */
  pullsOnly?: boolean;
}

/** One tick a night with the default config and quota to spare, and the owner's day after each. */
export function simulate({ policy, createOwner, seed, pullsOnly }: Trial): Tally {
  const [nature, luck] = [createDice(seed), createDice(~seed)];
  const tasks = SHIPPED.filter(({ output_mode }) => !pullsOnly || output_mode === "pr");
  const repos = Array.from({ length: REPOS }, (_, index) => listed(`owner-${seed}/repo-${index}`));
  const owner = createOwner({
    nature,
    luck,
    nights: NIGHTS,
    repos: repos.map(({ name }) => name),
    tasks: tasks.map(({ id }) => id),
  });
  const pairs = repos.flatMap(({ name }) => tasks.map(({ id }) => `${name} ${id}`));
  const fitting = pairs.filter(() => nature.uniform() < CHANCE.fits);
  let promising = new Set<string>();
  const world: World = {
    ...{ tasks, repos, luck, now: 0, offers: [], jobs: [], ledgers: new Map() },
    config: configSchema({ dir: "/", taskIds: [] }).parse({}),
    fits: (repo, task) => promising.has(`${repo.name} ${task.id}`),
  };
  const tally: Tally = { pulls: 0, merges: 0, tokens: 0, lateTokens: 0, duplicates: 0, overCap: 0 };

  for (let night = 0; night < NIGHTS; night++) {
    world.now = Date.UTC(2026, 0, 1 + night, 3);
    if (STORE_LOST_ON.includes(night)) loseStore(world);
    promising = new Set(fitting.filter(() => nature.uniform() < CHANCE.probePasses));
    let tokens = keepUp(world);
    for (const { repo, task } of policy(world)) {
      tokens += runJob(world, repo, task);
      tally.overCap += Number(isOverCap(world));
    }
    tally.tokens += tokens;
    if (night >= NIGHTS - 90) tally.lateTokens += tokens;
    world.now += DAY / 2;
    passDay(world, owner, night);
  }
  const pulls = world.offers.filter(({ kind }) => kind === "pr");
  const merges = pulls.filter(({ state }) => state === "merged").length;
  return { ...tally, pulls: pulls.length, merges, duplicates: countDuplicates(world.offers) };
}

function listed(name: string): ListedRepo {
  return {
    ...{ name, local: false, defaultBranch: "main", cloneUrl: "", isPrivate: false, fork: false, archived: false },
    ...{
      sizeKb: 100,
      pushedAt: 0,
      language: null,
      canPush: true,
      takesIssues: true,
      takesPullRequests: true,
      openItems: 0,
    },
  };
}

function loseStore(world: World): void {
  world.jobs = [];
  world.ledgers.clear();
  for (const offer of world.offers) offer.triedAt = [];
}

function draw(tier: CostTier, { luck }: World): number {
  const { least, most } = TIER_TOKENS[tier];
  return least + (most - least) * luck.uniform();
}

/** Gives the tokens that it took. */
function keepUp(world: World): number {
  const { now, config, luck } = world;
  let tokens = 0;
  for (const offer of world.offers.filter(({ kind, state }) => kind === "pr" && state === "open")) {
    const need = diagnose({
      ...{ now, marker: offer.marker, said: offer.said, heard: [], triedAt: offer.triedAt },
      pull: { head: offer.marker.head ?? "", mergeable: offer.fault !== "conflict", createdAt: offer.createdAt },
      failures: offer.fault === "ci" ? [{ name: "test", summary: "", url: null }] : [],
      staleDays: config.stale_pr_days,
    });
    if (!need || "left" in need) continue;
    offer.triedAt.push(now);
    offer.updatedAt = now;
    if (need.kind === "retire") {
      Object.assign(offer, { state: "closed", closedAt: now, marker: { ...offer.marker, retired: true } });
      continue;
    }
    tokens += draw("medium", world);
    if (luck.uniform() < CHANCE.repaired) offer.fault = undefined;
    else offer.said.push({ ...offer.marker, step: need.kind });
  }
  return tokens;
}

function runJob(world: World, repo: Candidate, task: Task): number {
  const { now, luck } = world;
  const id = `${now}-${world.jobs.length}`;
  const tokens = task.builtin ? 0 : draw(task.cost_tier, world);
  const ending: Ending =
    luck.uniform() < CHANCE.findsSomething ? publish(world, repo, task, id) : { outcome: "no-changes" };
  world.jobs.unshift({
    ...{ id, source: "catalogue", repo: repo.name, task: task.id, tokens, ms: 0, startedAt: now, updatedAt: now },
    ...ending,
    state: "ended",
  });
  return tokens;
}

/** Through the same gates as a real job. The agent sometimes comes up with a patch that was turned down before. */
function publish(world: World, repo: Candidate, task: Task, job: string): Ending {
  const { now, luck, config } = world;
  const kind = task.output_mode;
  const here = world.offers.filter((offer) => offer.repo === repo.name);
  const last = here.find(({ marker }) => marker.task === task.id);
  const patch = (last?.state === "closed" && luck.uniform() < CHANCE.samePatch && last.marker.patch) || job;
  const repeat = kind === "pr" && repeats({ task: task.id, patch }, here);
  if (repeat) return repeat;
  const isPublic = takesRoom(task, repo);
  if (isPublic && capReached({ repo: repo.name, kind, task: task.id }, toOpenWork(world.offers), config))
    return { outcome: "blocked" };
  if (kind === "issue" && last?.state === "open") {
    last.updatedAt = now;
    return { outcome: "issue", url: last.url };
  }
  const url = `${isPublic ? "https" : "file"}://${job}`;
  world.offers.unshift({
    ...{ repo: repo.name, kind, number: 0, url, title: "", body: "", author: "", labels: [], said: [], triedAt: [] },
    ...{ state: "open", createdAt: now, updatedAt: now, closedAt: null },
    marker: { task: task.id, job, patch, head: job },
    fault: kind === "pr" && luck.uniform() < CHANCE.redCi ? "ci" : undefined,
  });
  return { outcome: kind, url, branch: kind === "pr" ? task.id : undefined };
}

/** Nobody merges what is red or conflicts: if they want it, they leave it for upkeep, and close it if that gave up. */
function passDay({ offers, now, luck }: World, owner: Owner, day: number): void {
  for (const offer of offers.filter(({ state, url }) => state === "open" && !url.startsWith("file:"))) {
    if (owner.looks(day)) {
      const isTaken =
        owner.takes(offer.repo, offer.marker.task) && !offer.said.some(({ step }) => step === offer.fault);
      if (isTaken && offer.fault) continue;
      const state = isTaken && offer.kind === "pr" ? "merged" : "closed";
      Object.assign(offer, { state, closedAt: now, updatedAt: now, body: isTaken ? "- [x] done" : "" });
    } else if (offer.kind === "pr" && luck.uniform() < CHANCE.conflict) offer.fault = "conflict";
  }
}

// These two count from the forge's side, with none of the code under test.

function isOverCap({ offers, repos, config }: World): boolean {
  const open = offers.filter(({ state, url }) => state === "open" && !url.startsWith("file:"));
  const caps = [
    ["pr", config.max_open_prs, config.max_prs_per_repo],
    ["issue", config.max_open_issues, config.max_issues_per_repo],
  ] as const;
  return caps.some(([kind, overall, perRepo]) => {
    const ofKind = open.filter((offer) => offer.kind === kind);
    return (
      ofKind.length > overall || repos.some(({ name }) => ofKind.filter(({ repo }) => repo === name).length > perRepo)
    );
  });
}

function countDuplicates(offers: readonly Offer[]): number {
  const repeatsOf = (offer: Offer, earlier: Offer): boolean =>
    offer.repo === earlier.repo &&
    offer.marker.task === earlier.marker.task &&
    ((offer.kind === "pr" && offer.marker.patch === earlier.marker.patch) ||
      (earlier.closedAt ?? Infinity) > offer.createdAt);
  return offers.filter((offer, index) => offers.slice(index + 1).some((earlier) => repeatsOf(offer, earlier))).length;
}

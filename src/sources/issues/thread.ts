import { settingsFor } from "../../config/load.ts";
import { unlessRefused } from "../../forge/failures.ts";
import type { Comment, Item, PullRequest } from "../../forge/forge.ts";
import { readMarker } from "../../model/marker.ts";
import type { Repo } from "../../model/repo.ts";
import type { Services } from "../../pipeline/step.ts";
import { type Facts, type Link, readUtterance, type Utterance } from "./comments.ts";
import { hasLabel, type IssueType, isOpenAndLabelled, typeOf } from "./labels.ts";
import { type Memory, memoriesOf } from "./memory.ts";
import {
  findGivenType,
  findRequest,
  fingerprintOf,
  openTrust,
  type Trust,
  type Voice,
  voiceOf,
  wasTamperedWith,
} from "./trust.ts";

export interface Remark extends Comment {
  /** The issue or the pull request. */
  on: number;
  voice: Voice;
}

export interface Said extends Utterance {
  job: string;
  /** Its place among the remarks. */
  index: number;
}

export interface Pull extends PullRequest {
  /** Whether its head is the one that we reviewed and pushed. */
  reviewed: boolean;
  /** It conflicts with a base that we have not tried it on. */
  conflicts: boolean;
  /** Auto-merge is on, and the forge's CI is known to be green. */
  green: boolean;
}

/** An issue and its latest pull request, as the forge has them now. */
export interface Thread {
  issue: Item;
  /** `unwanted`: closed, unlabelled, or labelled by someone whose word does not count. */
  standing: "wanted" | "proposed" | "unwanted";
  /** Someone else may have edited it since a maintainer last saw it. */
  tampered: boolean;
  /** Oldest first. */
  remarks: Remark[];
  said: Said[];
  /** `given`: a person's choice, which stands. */
  type?: { name: IssueType; given: boolean };
  pull?: Pull;
  /** `fresh`: it has landed since the pull request was last checked. */
  links: (Link & { landed: boolean; fresh: boolean })[];
}

export function latest<Key extends keyof Facts>(said: readonly Said[], key: Key): Facts[Key] {
  return said.findLast(({ facts }) => facts[key] !== undefined)?.facts[key];
}

/** On GitHub, reading a thread that has not changed costs no rate limit. */
export async function readThread(services: Services, repo: Repo, issue: Item): Promise<Thread> {
  const trust = await openTrust(services, repo);
  const memories = memoriesOf(services.store.state, repo.name);
  const memory = memories.get(issue.number);
  const onIssue = await readRemarks(trust, issue);
  const number = latest(saidIn(onIssue, issue), "pull");
  const pull = number ? await readPull(services, trust, number, memory) : undefined;
  const remarks = [...onIssue, ...(pull ? await readRemarks(trust, pull) : [])].sort(
    (a, b) => a.createdAt - b.createdAt,
  );
  const said = saidIn(remarks, issue);
  const thread = { issue, remarks, said, pull, tampered: false, links: [] };

  const firstCommentAt = onIssue.find(({ voice }) => voice === "maintainer")?.createdAt;
  const request = isOpenAndLabelled(issue) ? await findRequest(trust, issue, firstCommentAt) : undefined;
  if (typeof request !== "object") return { ...thread, standing: request ?? "unwanted" };

  const text = fingerprintOf(issue);
  const seen = memory.text ?? latest(said, "text");
  const notice = said.findLast(({ kind }) => kind === "edited");
  const since = Math.max(request.at, (notice && remarks[notice.index]?.createdAt) ?? 0);
  const isKnown = text === seen || text === notice?.facts.text;
  const tampered = !isKnown && (await wasTamperedWith(trust, issue, since, seen !== undefined));
  if (!tampered && text !== memory.text) memories.update(issue.number, { text });

  const ours = latest(said, "type");
  const given = await findGivenType(trust, issue, ours);
  const name = given ?? (ours && hasLabel(issue, ours) ? typeOf(ours) : undefined);
  const links = await readLinks(trust, latest(said, "links") ?? [], memory);
  return { ...thread, standing: "wanted", tampered, links, type: name && { name, given: given !== undefined } };
}

async function readRemarks({ forge, repo, trusts }: Trust, item: Item): Promise<Remark[]> {
  const comments = await forge.listComments(repo, item);
  return Promise.all(
    comments.map(async (comment) => ({ ...comment, on: item.number, voice: await voiceOf(comment, trusts) })),
  );
}

function saidIn(remarks: readonly Remark[], issue: Item): Said[] {
  return remarks
    .flatMap((remark, index) => {
      const utterance = readUtterance(remark, issue.number);
      return utterance ? [{ ...utterance, index }] : [];
    })
    .sort((a, b) => a.number - b.number);
}

async function readPull(
  services: Services,
  { forge, repo }: Trust,
  number: number,
  memory: Memory,
): Promise<Pull | undefined> {
  const pull = await unlessRefused(forge.getPullRequest(repo, number), 404);
  if (!pull) return undefined;
  // Any writer can edit the marker, so it is believed only where we have no record of our own.
  const reviewed = (memory.head ?? readMarker(pull.body)?.head) === pull.head;
  const baseHasMoved = async (): Promise<boolean> => {
    const { remote } = await services.workspaces.mirror(repo);
    return (await remote.branches(repo.defaultBranch)).get(repo.defaultBranch) !== memory.base;
  };
  const mayMerge = pull.state === "open" && settingsFor(services.config, repo.name).auto_merge;
  return {
    ...pull,
    reviewed,
    conflicts: reviewed && pull.mergeable === false && (await baseHasMoved()),
    green: mayMerge && (await forge.readCi(repo, pull.head)).state === "green",
  };
}

function readLinks({ forge, repo }: Trust, posted: Link[], memory: Memory): Promise<Thread["links"]> {
  const links = new Map(posted.map(({ number, after }) => [number, after]));
  for (const { pull, issue } of memory.later ?? []) {
    links.set(pull, links.get(pull) || links.get(issue) || false);
    links.delete(issue);
  }
  return Promise.all(
    [...links].map(async ([number, after]) => {
      const item = await forge.getItem(repo, number);
      // A link to an issue stands for its pull request, which closes it.
      const landed = item?.state === (item?.kind === "pr" ? "merged" : "closed");
      return { number, after, landed, fresh: landed && !memory.caughtUp?.includes(number) };
    }),
  );
}

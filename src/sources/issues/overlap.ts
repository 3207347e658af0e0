import { codeSpan } from "../../outbound/markdown.ts";
import type { StepContext } from "../../pipeline/step.ts";
import type { Link } from "./comments.ts";
import { AGENT_LABEL } from "./labels.ts";
import { memoriesOf, numberOf } from "./memory.ts";

const MAX_NAMED_FILES = 5;

/** Another change of ours that is under way: an open pull request, or a plan that has none yet. */
export interface Peer {
  number: number;
  /** The issue that it is for, unless a task made it. */
  issue?: number;
  files: string[];
  /** It must wait for the asking issue, which therefore cannot wait for it. */
  waits: boolean;
}

export interface Relation extends Link {
  shared: string[];
  issue?: number;
}

export async function findPeers(context: StepContext, own: number): Promise<Peer[]> {
  const { job, store } = context;
  const [forge, { mirror, git }] = await Promise.all([context.hostedForge(), context.workspace()]);
  const memories = memoriesOf(store.state, job.repo.name).all();
  const waitsForUs = (issue: number | undefined, passed: number[] = []): boolean =>
    issue !== undefined &&
    !passed.includes(issue) &&
    (memories.get(issue)?.needs ?? []).some((next) => next === own || waitsForUs(next, [...passed, issue]));

  const peers: Peer[] = [];
  const offers = await forge.listOffers(job.repo);
  for (const { number, marker } of offers.filter(({ kind, state }) => kind === "pr" && state === "open")) {
    if (marker.task === job.task) continue;
    const { branch } = await forge.getPullRequest(job.repo, number);
    if (!(await mirror.remote.branches(branch)).has(branch)) continue;
    const range = `${await mirror.update()}...${await mirror.update(branch)}`;
    const issue = numberOf(marker.task);
    const files = await git.fields(["diff", "-z", "--name-only", "--no-renames", range]);
    peers.push({ number, issue, files, waits: waitsForUs(issue) });
  }
  for (const { number: issue } of await forge.listLabelledIssues(job.repo, AGENT_LABEL)) {
    const files = memories.get(issue)?.files;
    if (files && issue !== own && !peers.some((peer) => peer.issue === issue))
      peers.push({ number: issue, issue, files, waits: waitsForUs(issue) });
  }
  return peers;
}

/** How a change to `files`, which needs the changes or issues numbered in `needs`, stands to the others. */
export function relate(peers: readonly Peer[], files: readonly string[], needs: readonly number[]): Relation[] {
  return peers.flatMap(({ number, issue, files: theirs, waits }) => {
    const shared = theirs.filter((path) => files.includes(path));
    const after = !waits && needs.some((needed) => needed === number || needed === issue);
    return after || shared.length > 0 ? [{ number, issue, after, shared }] : [];
  });
}

export function describeRelations(relations: readonly Relation[]): string {
  const lines = relations.map(({ number, after, shared }) => {
    const named = shared.slice(0, MAX_NAMED_FILES).map(codeSpan);
    const files = `${named.join(", ")}${shared.length > named.length ? " and more" : ""}`;
    return `${after ? "Merge after" : "Overlaps with"} #${number}${files && `: both change ${files}`}.`;
  });
  return lines.join("\n");
}

export function toLinks(relations: readonly Relation[]): Link[] {
  return relations.map(({ number, after }) => ({ number, after }));
}

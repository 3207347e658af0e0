import { createHash } from "node:crypto";
import { settingsFor } from "../../config/load.ts";
import type { Comment, HostedForge, Item } from "../../forge/forge.ts";
import { ownMarker } from "../../forge/session.ts";
import { sameName } from "../../forge/shapes.ts";
import type { Repo } from "../../model/repo.ts";
import type { Services } from "../../pipeline/step.ts";
import { SIGNATURE } from "./comments.ts";
import { AGENT_LABEL, type IssueType, statusLabel, TYPES, typeOf } from "./labels.ts";

export const PROPOSAL_TASK = "proposal";

/** Whose word counts in one repo. Make one for each reading, since rights change. */
export interface Trust {
  forge: HostedForge;
  repo: Repo;
  viewer: string;
  trusts(login: string): Promise<boolean>;
}

export async function openTrust({ hostedForge, config }: Services, repo: Repo): Promise<Trust> {
  const forge = await hostedForge();
  const viewer = await forge.viewer();
  const allowed = settingsFor(config, repo.name).allowed_users ?? [viewer];
  const verdicts = new Map<string, Promise<boolean>>();
  const trusts = async (login: string): Promise<boolean> => {
    if (!allowed.some((name) => sameName(name, login))) return false;
    if (!verdicts.has(login)) verdicts.set(login, forge.mayWrite(repo, login));
    return (await verdicts.get(login)) === true;
  };
  return { forge, repo, viewer, trusts };
}

export type Voice = "bot" | "maintainer" | "outsider";

/** The bot may share a maintainer's login, so its signature is never obeyed. Anyone can type that, but not our marker. */
export async function voiceOf(
  { marker, body, author }: Pick<Comment, "marker" | "body" | "author">,
  trusts: Trust["trusts"],
): Promise<Voice> {
  if (marker) return "bot";
  return !body.trimStart().startsWith(SIGNATURE) && (await trusts(author)) ? "maintainer" : "outsider";
}

/** When a maintainer asked for this labelled issue. Our own label on our own proposal asks for nothing. */
export async function findRequest(
  { forge, repo, viewer, trusts }: Trust,
  issue: Item,
  firstCommentAt: number | undefined,
): Promise<{ at: number } | "proposed" | undefined> {
  const labelling = await forge.findLabelling(repo, issue.number, AGENT_LABEL);
  const isProposal = ownMarker({ user: { login: issue.author }, body: issue.body }, viewer)?.task === PROPOSAL_TASK;
  if (!isProposal || (labelling && !sameName(labelling.by, viewer)))
    return labelling && (await trusts(labelling.by)) ? labelling : undefined;
  if (firstCommentAt !== undefined) return { at: firstCommentAt };
  const release = await forge.findUnlabelling(repo, issue.number, statusLabel("proposed"));
  return release && (await trusts(release.by)) ? release : "proposed";
}

/** The type that a maintainer gave, or that we filed it with. `ours` is the label that we chose in the thread. */
export async function findGivenType(trust: Trust, issue: Item, ours?: string): Promise<IssueType | undefined> {
  for (const type of TYPES) {
    for (const label of issue.labels.filter((name) => typeOf(name) === type && name !== ours)) {
      const { by = issue.author } = (await trust.forge.findLabelling(trust.repo, issue.number, label)) ?? {};
      if (sameName(by, trust.viewer) || (await trust.trusts(by))) return type;
    }
  }
  return undefined;
}

export function fingerprintOf({ title, body }: Item): string {
  return createHash("sha256")
    .update(JSON.stringify([title, body]))
    .digest("hex")
    .slice(0, 32);
}

/** Whether someone else may have edited the issue since. `changed`: its text is known to differ from before. */
export async function wasTamperedWith(trust: Trust, issue: Item, since: number, changed: boolean): Promise<boolean> {
  const { editors, complete } = await trust.forge.listEditsSince(trust.repo, issue, since);
  if ((await Promise.all(editors.map(trust.trusts))).includes(false)) return true;
  return changed && (!complete || editors.length === 0);
}

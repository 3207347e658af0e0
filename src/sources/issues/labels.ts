import type { HostedForge, Item, Label } from "../../forge/forge.ts";
import { sameName } from "../../forge/shapes.ts";
import type { Repo } from "../../model/repo.ts";

export const AGENT_LABEL = "agent";

const STATUSES = {
  queued: ["ededed", "Waiting for a lane or for quota"],
  thinking: ["c5def5", "Reading the thread"],
  planning: ["c5def5", "Writing a plan"],
  "needs you": ["fbca04", "Waiting for a maintainer's reply"],
  building: ["1d76db", "Building the approved plan"],
  "in review": ["0e8a16", "The pull request is open"],
  updating: ["1d76db", "Changing the pull request"],
  merging: ["5319e7", "Merging the pull request"],
  answering: ["c5def5", "Writing an answer"],
  proposed: ["d4c5f9", "Filed by Nightshift. Comment, or remove this label, to start it"],
} as const;
export type Status = keyof typeof STATUSES;

export const LABELS: readonly Label[] = [
  { name: AGENT_LABEL, color: "24292f", description: "Nightshift plans this, and builds it once you approve" },
  ...Object.entries(STATUSES).map(([status, [color, description]]) => ({
    name: statusLabel(status as Status),
    color,
    description,
  })),
];

/** The first that an issue has wins. */
export const TYPES = ["invalid", "wontfix", "duplicate", "bug", "question", "documentation", "enhancement"] as const;
export type IssueType = (typeof TYPES)[number];

const OTHER_SPELLINGS = new Map([
  ["docs", "documentation"],
  ["feature", "enhancement"],
]);

/** Reads scoped labels too, such as Gitea's own `Kind/Bug` and `Reviewed/Won't Fix`. */
export function typeOf(label: string): IssueType | undefined {
  const word = label.toLowerCase().replace(/^.*[/:]|[^a-z]/g, "");
  return TYPES.find((type) => type === (OTHER_SPELLINGS.get(word) ?? word));
}

export function buildsNothing(type: IssueType | undefined): boolean {
  return type === "invalid" || type === "wontfix";
}

export function isOnlyAnswered(type: IssueType | undefined): boolean {
  return type === "duplicate" || type === "question";
}

export function statusLabel(status: Status): string {
  return `nightshift: ${status}`;
}

export function hasLabel({ labels }: Pick<Item, "labels">, name: string): boolean {
  return labels.some((label) => sameName(label, name));
}

export function isOpenAndLabelled(issue: Item | undefined): issue is Item {
  return issue?.state === "open" && hasLabel(issue, AGENT_LABEL);
}

/** Leaves this one status label on the issue, or none. It sends nothing when that is so already. */
export async function showStatus(forge: HostedForge, repo: Repo, issue: Item, status?: Status): Promise<void> {
  const wanted = status ? [statusLabel(status)] : [];
  const add = wanted.filter((name) => !hasLabel(issue, name));
  const remove = (Object.keys(STATUSES) as Status[]).map(statusLabel).filter((name) => !wanted.includes(name));
  if (add.length > 0 || remove.some((name) => hasLabel(issue, name)))
    await forge.changeLabels(repo, issue.number, { add, remove });
}

import type { Comment } from "../../forge/forge.ts";
import type { LiftableRule } from "../../model/change.ts";
import type { Marker } from "../../model/marker.ts";
import type { Repo } from "../../model/repo.ts";
import { fitBody } from "../../outbound/markdown.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import type { Services } from "../../pipeline/step.ts";
import { taskOf } from "./memory.ts";

export const SIGNATURE = "🤖 nightshift";

/** Each kind of comment, with the name of its step. */
const HEADINGS = {
  question: "question",
  plan: "plan",
  answer: "answer",
  declined: "nothing to build",
  building: "building",
  opened: "pull request",
  updated: "update",
  replied: "answer",
  unmerged: "not merged",
  unplanned: "question",
  stuck: "question",
  edited: "approval needed",
  stopped: "stopped",
} as const;
export type Kind = keyof typeof HEADINGS;

/** Another change of ours that touches the same files, or with `after`, must be merged first. */
export interface Link {
  number: number;
  after: boolean;
}

/** What a comment's marker records, so that the thread alone says where the conversation stands. */
export interface Facts {
  /** The comments that this one deals with. */
  answers?: string[];
  /** The fingerprint of the issue's title and body, as they were read. */
  text?: string;
  /** The type label that we chose. */
  type?: string;
  lifts?: LiftableRule[];
  sensitive?: boolean;
  links?: Link[];
  pull?: number;
}

export interface Utterance {
  kind: Kind;
  /** Counts our comments across the issue and its pull requests, whose times may tie. */
  number: number;
  /** Markdown, in which outside text is inert already. */
  body: string;
  facts: Facts;
}

/** One of our comments on this issue, read back. */
export function readUtterance({ marker, body }: Comment, issue: number): (Utterance & { job: string }) | undefined {
  const [, kind = "", number] = /^([a-z]+)-(\d+)$/.exec(marker?.step ?? "") ?? [];
  if (marker?.task !== taskOf(issue) || !Object.hasOwn(HEADINGS, kind)) return undefined;
  return { kind: kind as Kind, number: Number(number), body, facts: marker as Facts, job: marker.job };
}

/** Safe to repeat. `on` is the issue or its pull request. */
export async function post(
  { hostedForge, outbound }: Services,
  { repo, task, id }: { repo: Repo; task: string; id: string },
  on: number,
  { kind, number, body, facts }: Utterance,
): Promise<Comment> {
  const marker: Marker = { task, job: id, step: `${kind}-${number}`, ...facts };
  const text = paragraphs(`${SIGNATURE} · **${HEADINGS[kind]}**`, await outbound.scrub(body));
  return (await hostedForge()).ensureComment(repo, on, fitBody(text, marker));
}

import { inertLine } from "../../outbound/markdown.ts";
import type { IssueType } from "./labels.ts";

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^()]+\))?!?: \S/;
const TRAILER =
  /^[ \t]*(co-authored-by:|claude-session:|(🤖 )?generated (with|by) \[?(claude|codex|(github )?copilot|opencode)).*$/gim;
/** Fewer commits than this show no habit. */
const ENOUGH_HISTORY = 5;
const SUBJECT_LENGTH = 72;

export interface Convention {
  /** The default branch's latest commit subjects. */
  subjects: readonly string[];
  /** The owner's instructions may set one that the history does not show. */
  instructed: boolean;
  type?: IssueType;
}

/** A commit subject from the agent's `title`, or else from `fallback`, which was not written to any convention. */
export function subjectFor(title: string | undefined, fallback: string, convention: Convention): string {
  const { subjects, instructed, type } = convention;
  const [line = ""] = (title?.trim() || fallback.trim()).split("\n", 1);
  const conventional = subjects.filter((subject) => CONVENTIONAL.test(subject)).length;
  const hasOwn = subjects.length >= ENOUGH_HISTORY && conventional < subjects.length / 2;
  const isFine = hasOwn || CONVENTIONAL.test(line) || (instructed && Boolean(title?.trim()));
  const prefix = type === "bug" ? "fix" : type === "documentation" ? "docs" : "feat";
  const subject = isFine ? line : `${prefix}: ${line.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase())}`;
  const isLong = subject.length > SUBJECT_LENGTH;
  return inertLine(
    isLong ? `${subject.slice(0, SUBJECT_LENGTH - 1).replace(/\s+\S*$/, "")}…` : subject.replace(/\.$/, ""),
  );
}

export function withoutTrailers(text: string): string {
  return text.replace(TRAILER, "").trim();
}

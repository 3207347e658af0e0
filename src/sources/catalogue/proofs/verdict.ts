import type { Rejection } from "../../../pipeline/develop.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";

/** Markdown for the pull request, or why the change is sent back. */
export type Verdict = { shown: string } | Rejection;

export function unproven(reason: string, detail?: string): Rejection {
  return { ending: { outcome: "checks-failed", reason }, feedback: paragraphs(reason, detail) };
}

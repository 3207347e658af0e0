import type { Task } from "../../../config/task-schema.ts";
import type { Ending } from "../../../model/job.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import type { Recipe } from "../../../pipeline/step.ts";
import { checkClaims } from "./check.ts";
import type { Claim, Finding } from "./claim.ts";
import { type Known, readKnown } from "./known.ts";
import { publishNews } from "./publish.ts";
import { toEntry, writeEntry } from "./sheet.ts";
import { markSensitive } from "./weakness.ts";

// What a change task saw and did not fix.

export const REST_INSTRUCTIONS =
  "Give what you found and leave unfixed in `findings`, each with its file, line and an exact quote, and keep it " +
  "out of your summary and description. Mark as sensitive each one that would help an attacker.";

interface Review {
  task: Task;
  brief: string;
  claims: readonly Claim[];
  /** An answer was sensitive as a whole. */
  sensitive: boolean;
  local: boolean;
}

/** With no change to go beside, the findings are the task's issue. */
export function* reportRest(review: Review): Recipe<Ending> {
  if (review.claims.length === 0) return { outcome: "no-findings" };
  const { known, findings } = yield* checkRest(review);
  return yield* publishNews(review.task, { findings, fixed: [] }, { known, local: review.local });
}

/** Gives the findings as Markdown for the pull request. Those that must stay out of it go into a local report. */
export function* describeRest(review: Review): Recipe<string> {
  if (review.claims.length === 0) return "";
  const { known, findings } = yield* checkRest(review);
  // A sensitive change is not pushed, and its own report takes them all.
  const apart = review.sensitive ? [] : findings.filter(({ sensitive }) => sensitive);
  if (apart.length > 0) yield* publishNews(review.task, { findings: apart, fixed: [] }, { known, local: review.local });
  const entries = findings.filter((one) => !apart.includes(one)).map((one) => writeEntry(toEntry(one)));
  return paragraphs(entries.length > 0 && "## Also found, and not fixed here", ...entries);
}

function* checkRest({ brief, claims, sensitive }: Review): Recipe<{ known: Known; findings: Finding[] }> {
  const known = yield* readKnown();
  return { known, findings: yield* checkClaims(markSensitive(claims, sensitive), { brief, known }) };
}

import * as z from "zod";
import { flag, list, numeric, oneOf, text, whole } from "../../config/values.ts";
import { LIFTABLE_RULES } from "../../model/change.ts";
import type { Contract, Criterion } from "../../report/gate/index.ts";
import { readCriterion } from "./criterion.ts";
import { DEADLINE_FORMS, readDeadline } from "./deadline.ts";

export const RISKS = ["safe", "review", "risky"] as const;
/** Most urgent first. */
export const PRIORITIES = ["critical", "high", "medium", "low"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** The most that a manifest's task may take. */
export const MAX_TASK_MINUTES = 180;
const MAX_PHASES = 50;
const MAX_TEXT_LENGTH = 50_000;
const TITLE_LENGTH = 72;

/** Free text, which people also write as a list of lines or leave empty. */
const prose = z.preprocess(
  (value) => (Array.isArray(value) && value.every((line) => typeof line === "string") ? value.join("\n") : value),
  z.preprocess(
    (value) => (typeof value === "string" && !value.trim() ? undefined : value),
    text
      .refine((typed) => typed.length <= MAX_TEXT_LENGTH, `longer than the limit of ${MAX_TEXT_LENGTH} characters`)
      .optional(),
  ),
);

/** A list of names, which people also write on one line, or as `none`. */
export function names<Item extends z.ZodType>(item: Item) {
  const split = (typed: string): string[] =>
    typed
      .split(/[,\n]/)
      .map((part) => part.trim().replace(/^- /, ""))
      .filter((part) => !/^(|none|n\/a|-)$/i.test(part));
  return z.preprocess((value) => (typeof value === "string" ? split(value) : value), list(item));
}

const criterion = z.preprocess(
  (value) => (typeof value === "string" ? readCriterion(value.trim()) : value),
  z
    .strictObject(
      { text: text.optional(), command: text.optional() },
      {
        error: ({ input }) =>
          typeof input === "boolean"
            ? "expected a command or words; for a finished task, write `status: done`"
            : undefined,
      },
    )
    .refine((one) => one.text ?? one.command, "expected a command"),
);

const budget = { tokens: whole(1).optional(), minutes: numeric(z.number().positive()).optional() };

/** `tests` is short for `{ tests: true }`, and a list of such is merged into one. */
function spellOut(value: unknown): unknown {
  const parts = (Array.isArray(value) ? value : [value]).flatMap((part): unknown[] =>
    typeof part === "string"
      ? part.split(",").map((name) => (/^\s*none\s*$/i.test(name) ? {} : { [name.trim().toLowerCase()]: true }))
      : [part],
  );
  if (!parts.every((part) => typeof part === "object")) return value;
  const merged: Record<string, unknown> = {};
  for (const [key, given] of parts.flatMap((part) => Object.entries(part ?? {})))
    merged[key] = key in merged && given !== true ? [merged[key], given].flat() : given;
  return merged;
}

const snapshot = z.preprocess(
  (value) => (typeof value === "string" ? { run: value } : value),
  z.strictObject({ run: text, file: text.optional() }),
);

const verification = z.preprocess(
  spellOut,
  z.strictObject({
    diff: flag.optional(),
    tests: flag.optional(),
    lint: flag.optional(),
    files: names(text).optional(),
    smoke: list(text).optional(),
    import: list(text).optional(),
    integration: list(text).optional(),
    snapshot: list(snapshot).optional(),
  }),
);
export type Verification = z.output<typeof verification>;

const phase = z.preprocess(
  (value) => (typeof value === "string" ? { prompt: value } : value),
  z
    .strictObject({
      title: prose,
      prompt: prose,
      run: prose,
      agent: text.optional(),
      verify: verification.optional(),
      ...budget,
    })
    .refine(({ prompt, run }) => !prompt !== !run, "expected either `prompt` for an agent, or `run` for a command"),
);
export type Phase = z.output<typeof phase>;

export const phasesSchema = list(phase).refine(
  (phases) => phases.length <= MAX_PHASES,
  `more than the limit of ${MAX_PHASES} phases`,
);

/** All that an approval covers. What it gives can be written as YAML and read again. */
export function termsShape(now: number) {
  return {
    title: prose,
    what: prose,
    why: prose,
    files: names(text).default([]),
    notes: prose,
    risk: oneOf(RISKS).default("safe"),
    risks: list(text).default([]),
    done: z.preprocess((value) => (value === "" ? [] : value), list(criterion)).default([]),
    non_goals: list(text).default([]),
    deadline: text
      .transform((typed) => readDeadline(typed, now))
      .pipe(z.number({ error: `expected ${DEADLINE_FORMS}` }))
      .transform((at) => new Date(at).toISOString())
      .optional(),
    deps: names(text).default([]),
    from: list(text).default([]),
    lifts: names(oneOf(LIFTABLE_RULES)).default([]),
    agent: text.optional(),
    ...budget,
    phases: phasesSchema.default([]),
  };
}

type Typed = z.output<z.ZodObject<ReturnType<typeof termsShape>>>;
export type Terms = Omit<Typed, "title" | "what" | "done"> & { title: string; what: string; done: Criterion[] };

export const NO_GOAL = "missing; say what is to be done, as `what` or `title` in a file";

/** Either of `title` and `what` can stand in for the other. */
export function completed<Given extends Typed>(given: Given): Given & Terms {
  const what = given.what ?? given.title ?? "";
  return { ...given, title: headline(given.title ?? what), what };
}

export function termsSchema(now: number): z.ZodType<Terms> {
  return z
    .strictObject(termsShape(now))
    .refine(({ title, what }) => title ?? what, NO_GOAL)
    .transform(completed);
}

/** The first line, cut to the length of a commit's subject. */
export function headline(words: string): string {
  const line = (words.trim().split("\n", 1)[0] ?? "").trim().replace(/(?<!\.)\.$/, "");
  return line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH - 1).replace(/\s+\S*$/, "")}…` : line;
}

export function titleOf({ title, prompt, run }: Phase): string {
  return headline(title ?? prompt ?? run ?? "");
}

/** For a person to read and edit: without what is empty, and with criteria as plain lines where they read back so. */
export function written(terms: Terms): Record<string, unknown> {
  const done = terms.done.map((one) => {
    const line = one.command ?? one.text ?? "";
    const read = readCriterion(line);
    return read.command === one.command && read.text === one.text ? line : one;
  });
  const entries = Object.entries({ title: terms.title, what: terms.what, ...(terms as object), done });
  return Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value) || value.length > 0));
}

export function contractOf({ what, deadline, non_goals, risks, done }: Terms): Contract {
  const at = deadline === undefined ? undefined : Date.parse(deadline);
  return { goal: what, deadline: at, nonGoals: non_goals, risks, criteria: done };
}

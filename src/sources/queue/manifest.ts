import { createHash } from "node:crypto";
import { stringify } from "yaml";
import * as z from "zod";
import { sameRepo } from "../../config/repo-name.ts";
import { numeric, oneOf, text, whole } from "../../config/values.ts";
import { usageError } from "../../model/errors.ts";
import type { Store } from "../../store/store.ts";
import { addPlan, revisePlan, withdraw } from "./changes.ts";
import { ancestorsOf } from "./dependencies.ts";
import { isFinished, listPlans, type Plan, type Standing, sameKey, savePlan, standingOf } from "./plans.ts";
import { completed, MAX_TASK_MINUTES, NO_GOAL, names, PRIORITIES, type Terms, termsShape, written } from "./terms.ts";

const MAX_TASKS = 500;
const FINISHED = /^(done|merged|completed?|finished)$/i;

/** Tasks may also be written as a map from id to task. */
function asList(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const entries = Object.entries(value);
  return entries.every(([, task]) => typeof task === "object")
    ? entries.map(([id, task]) => ({ id, ...task }))
    : [value];
}

export function manifestSchema(now: number) {
  const task = z
    .strictObject({
      id: text,
      repo: text.optional(),
      priority: oneOf(PRIORITIES).optional(),
      status: text.optional(),
      ...termsShape(now),
    })
    .refine(({ title, what }) => title ?? what, NO_GOAL)
    .refine(({ minutes = 0 }) => minutes <= MAX_TASK_MINUTES, {
      path: ["minutes"],
      error: `a task has at most three hours (${MAX_TASK_MINUTES}); split it`,
    })
    .transform(completed);
  const tasks = z
    .array(task)
    .max(MAX_TASKS, `more than the limit of ${MAX_TASKS} tasks`)
    .superRefine((all, context) => {
      for (const [index, { id }] of all.entries())
        if (all.findIndex((other) => sameKey(other.id, id)) < index)
          context.addIssue({ code: "custom", path: [index, "id"], message: `"${id}" is an earlier task's id too` });
    });
  const auditLoop = z.strictObject({
    spec_path: text,
    score_threshold: numeric(z.number().min(0).max(10)).optional(),
    max_iterations: whole(1, 999).optional(),
    dimensions: names(text).optional(),
  });
  return z.preprocess(
    (value) => (Array.isArray(value) ? { tasks: value } : value),
    z
      .looseObject({
        task_list_id: z.unknown().optional(),
        repo: text.optional(),
        tasks: z.preprocess(asList, tasks).default([]),
        audit_loop: auditLoop.optional(),
      })
      .refine((manifest) => manifest.tasks.length > 0 || manifest.audit_loop, "expected `tasks` or `audit_loop`")
      .transform(({ task_list_id: _, repo, tasks, audit_loop, ...rest }) => ({
        repo,
        tasks,
        auditLoop: audit_loop,
        ignored: Object.keys(rest),
      })),
  );
}

export type Manifest = z.output<ReturnType<typeof manifestSchema>>;
export type Task = Manifest["tasks"][number] & { repo: string };

export interface Imported {
  key: string;
  action: "added" | "updated" | "unchanged" | "skipped";
  /** Absent for a task that the manifest alone knows as finished. */
  plan?: Plan;
}

/** Call it inside a transaction: a cycle or an unknown dependency then imports nothing. */
export function importTasks(store: Store, tasks: readonly Task[], now: number): Imported[] {
  const known = listPlans(store);
  const entries = tasks.map((task) => ({ task, ...place(store, task, known, now) }));
  const idsOf = (task: Task, key: string): string[] => {
    const sibling = entries.find((entry) => sameKey(entry.task.id, key));
    const plan = sibling ? sibling.plan : known.find((one) => answersTo(one, key, task.repo));
    if (sibling || plan) return plan ? [plan.id] : [];
    throw usageError(`Task "${task.id}" depends on "${key}", and there is no such task`, "Check its `deps`.");
  };
  const imported = entries.map(({ task, plan, action }): Imported => {
    if (!plan || action === "skipped" || action === "unchanged") return { key: task.id, action, plan };
    const terms = termsOf(task);
    // The owner has given commands to these words since.
    const done = terms.done.flatMap((one) => {
      const answered = plan.terms.done.filter(({ text, command }) => command && text === one.text);
      return !one.command && answered.length > 0 ? answered : [one];
    });
    const edited = revisePlan(store, plan, { ...terms, done, deps: task.deps.flatMap((key) => idsOf(task, key)) });
    const saved = savePlan(store, { ...edited, priority: task.priority ?? plan.priority });
    return { key: task.id, action: action === "updated" && edited === plan ? "unchanged" : action, plan: saved };
  });
  // Only now, since a manifest may turn a dependency round.
  for (const { plan } of imported) if (plan) ancestorsOf(store, plan);
  return imported;
}

/** Finds or makes a task's plan, so that every task has an id before dependencies are resolved. */
function place(store: Store, task: Task, known: readonly Plan[], now: number): Omit<Imported, "key"> {
  const imported = { key: task.id, hash: hashOf(task) };
  const earlier = known.find((plan) => answersTo(plan, task.id, task.repo));
  const isSameWork = earlier?.terms.title === task.title || earlier?.terms.what === task.what;
  const isDone = earlier !== undefined && isFinished(standingOf(store, earlier));
  const isTicked = FINISHED.test(task.status ?? "");
  if (isTicked && earlier?.approval && !isDone) withdraw(store, earlier, "The manifest says that it is finished.");
  if (isTicked || (isDone && isSameWork)) return { action: "skipped", plan: isDone ? earlier : undefined };
  if (earlier && !isDone && earlier.imported?.hash === imported.hash) return { action: "unchanged", plan: earlier };
  if (earlier && !isDone) return { action: "updated", plan: savePlan(store, { ...earlier, imported }) };

  // A later manifest uses a finished task's id for other work.
  if (earlier) savePlan(store, { ...earlier, imported: undefined });
  const terms = { ...termsOf(task), deps: [] };
  const added = addPlan(store, { repo: task.repo, terms, priority: "medium", createdAt: now });
  return { action: "added", plan: savePlan(store, { ...added, imported }) };
}

function answersTo({ id, repo, imported }: Plan, key: string, inRepo: string): boolean {
  return sameRepo(repo, inRepo) && sameKey(imported?.key ?? id, key);
}

function termsOf({ id: _id, repo: _repo, priority: _priority, status: _status, ...terms }: Task): Terms {
  return terms;
}

export function hashOf(value: object): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

export function exportTasks(standings: readonly Standing[]): string {
  const plans = standings.map(({ plan }) => plan);
  const keyOf = (id: string): string => {
    const key = plans.find((plan) => plan.id === id)?.imported?.key;
    return key && plans.filter((plan) => sameKey(plan.imported?.key ?? plan.id, key)).length === 1 ? key : id;
  };
  const repo = plans.every((plan) => plan.repo === plans[0]?.repo) ? plans[0]?.repo : undefined;
  const tasks = standings.map(({ plan, status }) => ({
    id: keyOf(plan.id),
    repo: repo ? undefined : plan.repo,
    ...written({ ...plan.terms, deps: plan.terms.deps.map(keyOf) }),
    priority: plan.priority,
    status,
  }));
  return stringify({ repo, tasks }, { lineWidth: 0 });
}

import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, relative } from "node:path";
import * as z from "zod";
import { resolvePath } from "../../config/home.ts";
import { isLocalName } from "../../config/repo-name.ts";
import { numeric, whole } from "../../config/values.ts";
import { readTextFile } from "../../config/yaml.ts";
import { usageError } from "../../model/errors.ts";
import { isWithin } from "../../sandbox/paths.ts";
import { type Context, openContext } from "../../shift/context.ts";
import {
  AUDIT_DEFAULTS,
  openAudits,
  type QueuedAudit,
  queueAudit,
  removeAudit,
  type Spec,
} from "../../sources/audit/queue.ts";
import { MAX_SPEC_LENGTH } from "../../sources/audit/recipe.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { allowedRepo, readValue } from "../plans/arguments.ts";
import { tickUntilSignalled } from "../run.ts";
import { describeRun } from "../run-view.ts";
import { table } from "../table.ts";

interface Options {
  repo?: string;
  spec?: string;
  threshold?: string;
  maxIterations?: string;
  dimensions?: string;
  now?: boolean;
  list?: boolean;
  remove?: string;
  json?: boolean;
}

export const auditCommand: DefineCommand = (command, terminal) => {
  const { threshold, maxIterations, dimensions } = AUDIT_DEFAULTS;
  command
    .option("--repo <repo>", "OWNER/NAME or a path")
    .option("--spec <file>", "what the repo should do: a file here, or a path in the repo")
    .option("--threshold <score>", `the mean score, out of 10, that ends it (default: ${threshold})`)
    .option("--max-iterations <count>", `the most audits (default: ${maxIterations})`)
    .option("--dimensions <names>", `what is scored, with commas between (default: ${dimensions.join(",")})`)
    .option("--now", "run it at once")
    .option("--list", "list the audits that wait or are under way")
    .option("--remove <id>", "take a waiting audit off the queue")
    .option("--json", "print JSON")
    .action(async (options: Options) => {
      const context = openContext(terminal.env);
      if (options.remove !== undefined) remove(options.remove, context, terminal);
      else if (options.list) list(openAudits(context.store), options, terminal);
      else await queue(options, context, terminal);
    });
};

async function queue(options: Options, context: Context, terminal: Terminal): Promise<void> {
  if (options.repo === undefined || options.spec === undefined)
    throw usageError("An audit needs a repo and a spec", "Give --repo OWNER/NAME or PATH, and --spec FILE.");
  const repo = await allowedRepo(options.repo, terminal.cwd, context);
  const { id, job } = queueAudit(context.store, {
    repo,
    spec: findSpec(options.spec, repo, terminal.cwd),
    threshold: readValue(numeric(z.number().min(0).max(10)).optional(), options.threshold, () => "--threshold"),
    maxIterations: readValue(whole(1, 999).optional(), options.maxIterations, () => "--max-iterations"),
    dimensions: options.dimensions?.split(",").flatMap((name) => name.trim() || []),
  });
  if (job) terminal.warn(`nightshift: ${id} is under way as job ${job.id}, and keeps its spec and settings.`);

  if (options.now) {
    const result = await tickUntilSignalled(
      context,
      { now: true, dryRun: false, task: id, sources: ["audit"] },
      terminal,
    );
    if (options.json) terminal.printJson({ id, ...result });
    else terminal.print(describeRun(result, { dryRun: false, verbose: false }));
    if (result.jobs.length === 0) terminal.warn(`nightshift: ${id} stays in the queue.`);
  } else if (options.json) terminal.printJson({ id });
  else terminal.print(`Queued ${id}. It runs while you are away, or with: nightshift run --now --plans`);
}

function list(audits: QueuedAudit[], { json }: Options, terminal: Terminal): void {
  const rows = audits.map(({ id, repo, spec, job }) => {
    return { id, repo, spec: spec.path, state: job?.state ?? "queued", job: job?.id };
  });
  if (json) terminal.printJson(rows);
  else if (rows.length === 0) terminal.print("No audit is waiting or under way.");
  else terminal.print(table([["AUDIT", "REPO", "SPEC", "STATE", "JOB"], ...rows.map(Object.values)]));
}

function remove(id: string, { store }: Context, terminal: Terminal): void {
  const audit = openAudits(store).find((open) => open.id === id);
  if (!audit) throw usageError(`No audit "${id}" is waiting`, "`nightshift audit --list` names those that are.");
  if (audit.job) throw usageError(`${id} is under way`, `End it with: nightshift stop ${audit.job.id}`);
  removeAudit(store, id);
  terminal.print(`Removed ${id}.`);
}

/**
 * A file on this machine is read now, so what was approved is what is audited against. With `checkout`, the file must
 * be in that or in the repo.
 */
export function findSpec(typed: string, repo: string, cwd: string, checkout?: string): Spec {
  const folders = isLocalName(repo) ? [cwd, repo] : [cwd];
  const found = folders
    .map((folder) => resolvePath(typed, folder))
    .find((path) => existsSync(path) && statSync(path).isFile());
  if (!found) {
    if (!isLocalName(repo) && !isAbsolute(typed) && /^(\.\/)?[^.~]|^\.\w/.test(typed)) return { path: typed };
    throw usageError(`There is no spec at "${typed}"`, "Give a file, from here or from the repo's root.");
  }
  const file = realpathSync(found);
  const root = isLocalName(repo) ? repo : (checkout ?? cwd);
  if (checkout && !isWithin(file, checkout) && !isWithin(file, root))
    throw usageError(
      `The spec ${file} is outside the repo`,
      "Move it there, or name it with `nightshift audit --spec`.",
    );
  const text = readTextFile(file);
  if (!text.trim() || text.includes("\0"))
    throw usageError(`${file} is empty, or is not UTF-8 text`, "Give a spec in words.");
  if (text.length > MAX_SPEC_LENGTH)
    throw usageError(`${file} is longer than the limit of ${MAX_SPEC_LENGTH} characters`, "Audit it in parts.");
  return { path: isWithin(file, root) ? relative(root, file) : basename(file), text };
}

import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { resolvePath } from "../../config/home.ts";
import { sameRepo } from "../../config/repo-name.ts";
import { usageError } from "../../model/errors.ts";
import { count } from "../../model/words.ts";
import { stripControls } from "../../outbound/controls.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { importAudit } from "../../sources/audit/imported.ts";
import type { Spec } from "../../sources/audit/queue.ts";
import { unapprovable } from "../../sources/queue/holds.ts";
import { exportTasks, type Imported, importTasks, manifestSchema, type Task } from "../../sources/queue/manifest.ts";
import { allStandings } from "../../sources/queue/plans.ts";
import { createGit } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { findSpec } from "../flight/audit.ts";
import { table } from "../table.ts";
import { allowedRepo, readYamlFile, withSources } from "./arguments.ts";

const MANIFEST = "NIGHT_SHIFT_MANIFEST.yaml";

interface Options {
  repo?: string;
  force?: boolean;
  json?: boolean;
}

export const defineManifest: DefineCommand = (plan, terminal) => {
  plan
    .command("import")
    .description("Queue a manifest's tasks, to approve. Finished ones are skipped")
    .argument("[file]", "a YAML manifest", MANIFEST)
    .option("--repo <repo>", "for tasks that name none; by default, the manifest's `repo`, or the repo that holds it")
    .option("--json", "print JSON")
    .action((file: string, options: Options) => importFile(file, options, terminal));

  plan
    .command("export")
    .description("Write the plans as a manifest")
    .argument("[file]", "by default, stdout")
    .option("--repo <repo>", "only this repo's plans")
    .option("--force", "replace the file if it exists")
    .action(async (typed: string | undefined, options: Options) => {
      const context = openContext(terminal.env);
      const repo = options.repo && (await allowedRepo(options.repo, terminal.cwd, context));
      const standings = allStandings(context.store).filter(({ plan }) => !repo || sameRepo(plan.repo, repo));
      const manifest = exportTasks(standings);
      if (typed === undefined) return terminal.print(manifest.trimEnd());
      const file = resolvePath(typed, terminal.cwd);
      if (existsSync(file) && !options.force) throw usageError(`${typed} exists`, "Add --force to replace it.");
      if (!existsSync(dirname(file))) throw usageError(`There is no folder ${dirname(file)}`, "");
      writeFileSync(file, manifest);
      terminal.print(`Wrote ${count(standings.length, "task")} to ${file}`);
    });
};

async function importFile(file: string, options: Options, terminal: Terminal): Promise<void> {
  const context = openContext(terminal.env);
  const { store, clock } = context;
  const manifest = readYamlFile(file, terminal.cwd, manifestSchema(clock()));
  const folder = dirname(resolvePath(file, terminal.cwd));
  const repos = new Map<string | undefined, string>();
  const repoOf = async (named?: string): Promise<string> => {
    const fromFlag = named === undefined ? options.repo : undefined;
    const typed = named ?? fromFlag ?? manifest.repo;
    const repo =
      repos.get(named) ??
      (await allowedRepo(typed ?? folder, fromFlag ? terminal.cwd : folder, context).catch((error) => {
        throw typed ? error : usageError(`${file} names no repo, and is not in one`, "Give --repo.");
      }));
    repos.set(named, repo);
    return repo;
  };
  const tasks: Task[] = [];
  for (const task of manifest.tasks) tasks.push({ ...withSources(task, folder), repo: await repoOf(task.repo) });

  const loop = manifest.auditLoop;
  const request = loop && {
    repo: await repoOf(),
    spec: await specOf(loop.spec_path, await repoOf(), folder, context),
    threshold: loop.score_threshold,
    maxIterations: loop.max_iterations,
    dimensions: loop.dimensions,
  };
  const { imported, audit } = store.database.transaction(() => ({
    imported: importTasks(store, tasks, clock()),
    audit: request && importAudit(store, request),
  }));

  if (manifest.ignored.length > 0)
    terminal.warn(stripControls(`nightshift: ${file}: ignored ${manifest.ignored.join(", ")}`));
  const plans = imported.map(({ key, action, plan }) => ({ id: plan?.id, key, action, done: plan?.terms.done }));
  if (options.json) terminal.printJson({ plans, audit });
  else terminal.print(stripControls(describeImport(imported, audit)));
}

/** A manifest in a checkout may be someone else's text, and its spec goes to the model with no approval. */
async function specOf(path: string, repo: string, folder: string, { env }: Context): Promise<Spec> {
  const checkout = await findLocalRepo(folder, createGit(env)).catch(() => undefined);
  return findSpec(path, repo, folder, checkout?.name);
}

function describeImport(imported: readonly Imported[], audit?: ReturnType<typeof importAudit>): string {
  const rows = imported.map(({ key, action, plan }) => {
    const done = plan?.terms.done.map(({ command }) => command?.replace(/\s*\n\s*/g, "; ") ?? "(prose)").join(" | ");
    return [key, plan?.id ?? "-", action === "skipped" ? "skipped: finished" : action, plan?.terms.risk, done];
  });
  const pending = imported.flatMap(({ action, plan }) => (plan && action !== "skipped" && !plan.approval ? plan : []));
  return [
    rows.length > 0 && table([["TASK", "PLAN", "RESULT", "RISK", "DONE WHEN"], ...rows]),
    ...pending.map((plan) => unapprovable(plan)?.replace(/^/, `${plan.id}: `)),
    pending.length > 0 && "Read them with `nightshift plan show ID`, then `nightshift plan approve all`.",
    audit?.action === "queued" && `Queued the audit loop as ${audit.id}. It needs no further approval.`,
    audit?.action === "skipped" && `Skipped the audit loop, which is finished (${audit.id}).`,
  ]
    .filter(Boolean)
    .join("\n");
}

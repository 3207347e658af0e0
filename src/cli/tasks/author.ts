import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import { parseDocument } from "yaml";
import { findHome, packageDir, resolvePath } from "../../config/home.ts";
import { findReferenceFiles, findTaskFiles } from "../../config/task-files.ts";
import { isTaskId, type Task } from "../../config/task-schema.ts";
import { readTextFile } from "../../config/yaml.ts";
import { describeError, usageError } from "../../model/errors.ts";
import { detectProject } from "../../pipeline/projects/index.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { misfit } from "../../sources/catalogue/fit/fit.ts";
import { findTask, loadCatalogue, loadTask } from "../../sources/catalogue/load.ts";
import { runProbe } from "../../sources/catalogue/probes/run-probe.ts";
import { createGit } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import { createSnapshot } from "../../workspace/snapshot.ts";
import type { Terminal } from "../command.ts";

export function newTask(typed: string, options: { pr?: boolean; from?: string }, terminal: Terminal): void {
  const id = typed.trim().toLowerCase();
  if (!isTaskId(id)) throw usageError(`"${typed}" cannot be a task's id`, "Use lower-case words joined by hyphens.");
  const home = findHome(terminal.env);
  const files = findTaskFiles(home);
  const file = join(home.dir, "tasks", `${id}.yaml`);
  const taken = files.get(id);
  const from = options.from === undefined ? undefined : findTask(loadCatalogue(home), options.from).id;
  if (taken && dirname(taken) === dirname(file))
    throw usageError(`${taken} exists already`, "Edit it, or choose another id.");
  if (taken && !from) throw usageError(`Nightshift has a task "${id}"`, `To replace it with a copy, add --from ${id}.`);

  const schemaLine = `# yaml-language-server: $schema=${join(packageDir(), "schemas", "task.schema.json")}\n`;
  const original = from && files.get(from);
  const document = parseDocument(original ? readTextFile(original) : schemaLine + template(options.pr === true));
  document.set("id", id);
  // The name is the title of the task's issue.
  if (from !== id) document.delete("name");
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, document.toString({ lineWidth: 0 }), { flag: "wx" });
  terminal.print(file);
  terminal.warn(`Edit it, then try: nightshift task check ${id} --repo PATH`);
}

/** Its probe finds nothing until it is edited, so a draft that is left lying about spends no quota. */
function template(isChange: boolean): string {
  return `id: new
category: ${isChange ? "pr" : "analysis"}
output_mode: ${isChange ? "pr" : "issue"}
cost_tier: low # low, medium, high or very_high
cooldown_hours: 168
applies: { code: true } # or stacks, languages, traits, files, dependencies, tools
# A free look first: with no match, nothing is spent. Remove it to run wherever the task applies.
probe: { kind: grep, pattern: 'replace with what points to work' }
instructions: |
  Say what to look for, and how to confirm it.
  Say what to leave alone, and when to ${isChange ? "change" : "report"} nothing.
  Say what the result must show.
`;
}

export async function checkTasks(named: string[], options: { repo?: string }, terminal: Terminal): Promise<void> {
  const home = findHome(terminal.env);
  const folder = join(home.dir, "tasks");
  const known = findTaskFiles(home);
  const references = [...findReferenceFiles(home).keys()];
  const targets = named.length > 0 ? named : [...known.values()].filter((file) => dirname(file) === folder);
  if (targets.length === 0) terminal.print(`There is no task in ${folder}. \`nightshift task new ID\` writes one.`);

  const faults: string[] = [];
  for (const target of targets) {
    try {
      const path = resolvePath(target, terminal.cwd);
      const isFile = existsSync(path) && statSync(path).isFile();
      if (!isFile && /\/|\.ya?ml$/i.test(target)) throw usageError(`There is no file ${path}`, "");
      const task = isFile ? loadTask(path, references) : findTask(loadCatalogue(home), target);
      await checkPattern(task, terminal);
      const seen = options.repo && (await tryOn(resolvePath(options.repo, terminal.cwd), task, terminal));
      terminal.print(`${task.id}: ok${seen ? `. ${seen}` : ""}`);
    } catch (error) {
      faults.push(describeError(error));
    }
  }
  if (faults.length > 0) throw usageError([...new Set(faults)].join("\n"), "");
}

/** Only git can say whether git will take it. */
async function checkPattern({ id, probe }: Task, { env }: Terminal): Promise<void> {
  if (probe?.kind !== "grep") return;
  await createGit(env)
    .with("-C", packageDir())
    .text(["grep", "--no-index", "-q", "-E", "-e", probe.pattern, "--", "package.json"], { allow: [1] })
    .catch((error) => {
      throw usageError(`${id}: probe.pattern: ${describeError(error)}`, "");
    });
}

async function tryOn(path: string, task: Task, { env }: Terminal): Promise<string> {
  const repo = await findLocalRepo(path, createGit(env));
  const git = createGit(env).with("-C", repo.name);
  const snapshot = await createSnapshot(git, await git.text(["rev-parse", repo.defaultBranch]));
  const hasTool = (name: string): boolean => which.sync(name, { nothrow: true, path: env.PATH }) !== null;
  const against = misfit(task, { ...(await detectProject(snapshot, hasTool)), paths: snapshot.paths, hasTool });
  if (against) return `It does not fit: ${against}`;
  const { probe } = task;
  if (!probe) return "It fits.";
  if (probe.kind === "linter" || probe.kind === "outdated") return "It fits. Its probe runs only in a job.";
  const { worthwhile, reason, evidence } = await runProbe(probe, { snapshot, now: Date.now() });
  return paragraphs(
    `It fits, and would ${worthwhile ? "run" : "be skipped"}: ${reason}`,
    evidence.replace(`${reason}:\n`, ""),
  );
}

import type { Home } from "../../config/home.ts";
import { suggest } from "../../config/messages.ts";
import { baseName, findReferenceFiles, findTaskFiles } from "../../config/task-files.ts";
import { referenceFiles, type Task, taskSchema } from "../../config/task-schema.ts";
import { parseYaml, readTextFile } from "../../config/yaml.ts";
import { usageError } from "../../model/errors.ts";

export interface Catalogue {
  /** By id. */
  tasks: Task[];
  /** Why a task file was left out, by task id. One bad file does not stop the others. */
  faults: Map<string, unknown>;
  reference(name: string): string;
}

/** With `only` naming a task, the other files are not read. */
export function loadCatalogue(home: Home, only?: string): Catalogue {
  const references = findReferenceFiles(home);
  const tasks: Task[] = [];
  const faults = new Map<string, unknown>();
  const files = findTaskFiles(home);
  for (const [id, file] of files) {
    if (only && files.has(only) && id !== only) continue;
    try {
      tasks.push(loadTask(file, [...references.keys()]));
    } catch (error) {
      faults.set(id, error);
    }
  }
  tasks.sort((a, b) => (a.id < b.id ? -1 : 1));
  return { tasks, faults, reference: (name) => readTextFile(references.get(baseName(name)) ?? name) };
}

export function loadTask(file: string, references: readonly string[]): Task {
  const task = parseYaml(readTextFile(file), taskSchema, file);
  if (task.id !== baseName(file)) throw usageError(`${file}: its id is "${task.id}"`, `Name the file ${task.id}.yaml.`);
  const missing = referenceFiles(task).find((name) => !references.includes(baseName(name)));
  if (missing) throw usageError(`${file}: references: no file "${missing}"${suggest(missing, references)}`, "");
  return task;
}

/** The task that the user named. A task whose file is bad gives that file's error. */
export function findTask({ tasks, faults }: Catalogue, typed: string): Task {
  const id = typed.trim().toLowerCase();
  const task = tasks.find((candidate) => candidate.id === id);
  if (task) return task;
  const hint =
    suggest(
      id,
      tasks.map((known) => known.id),
    ) || ". `nightshift list-tasks` shows them all.";
  throw faults.get(id) ?? usageError(`Unknown task "${typed}"${hint}`, "");
}

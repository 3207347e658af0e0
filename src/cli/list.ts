import { findHome } from "../config/home.ts";
import { loadConfig } from "../config/load.ts";
import type { Task } from "../config/task-schema.ts";
import { describeError } from "../model/errors.ts";
import { CATEGORIES } from "../model/task.ts";
import { loadCatalogue } from "../sources/catalogue/load.ts";
import type { DefineCommand, Terminal } from "./command.ts";
import { table } from "./table.ts";

export const listTasksCommand: DefineCommand = (command, terminal) => {
  command.option("--json", "print JSON").action((options: { json?: boolean }) => {
    const rows = tasksOf(terminal).map(({ id, category, output_mode, cost_tier, cooldown_hours, summary }) => {
      return { id, category, output_mode, cost_tier, cooldown_hours, summary };
    });
    if (options.json) terminal.printJson(rows);
    else
      terminal.print(
        table([["TASK", "CATEGORY", "OUTPUT", "COST", "COOLDOWN (H)", "AIM"], ...rows.map(Object.values)]),
      );
  });
};

export const listCategoriesCommand: DefineCommand = (command, terminal) => {
  command.option("--json", "print JSON").action((options: { json?: boolean }) => {
    const tasks = tasksOf(terminal);
    const rows = CATEGORIES.map((id) => ({
      id,
      tasks: tasks.filter(({ category }) => category === id).length,
      summary: MEANINGS[id],
    }));
    if (options.json) terminal.printJson(rows);
    else terminal.print(table([["CATEGORY", "TASKS", "AIM"], ...rows.map(Object.values)]));
  });
};

const MEANINGS: Readonly<Record<Task["category"], string>> = {
  pr: "Small changes, as pull requests",
  analysis: "Findings about the code as it is",
  options: "Choices for the owner to weigh",
  safe: "Experiments in a checkout that is thrown away",
  map: "Maps of the system",
  emergency: "Documents for when things go wrong",
  review: "A review that fixes the worst of what it finds",
};

function tasksOf(terminal: Terminal): Task[] {
  const home = findHome(terminal.env);
  const overrides = loadConfig(home).tasks;
  const { tasks, faults } = loadCatalogue(home);
  for (const fault of faults.values()) terminal.warn(`nightshift: ${describeError(fault)}`);
  const rank = (task: Task): number => CATEGORIES.indexOf(task.category);
  return tasks.map((task) => ({ ...task, ...overrides[task.id] })).sort((a, b) => rank(a) - rank(b));
}

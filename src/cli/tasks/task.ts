import type { DefineCommand } from "../command.ts";
import { checkTasks, newTask } from "./author.ts";
import { showTask } from "./show.ts";

export const taskCommand: DefineCommand = (command, terminal) => {
  command
    .command("show")
    .description("Print a task as configured, and the prompts that its steps get")
    .argument("<id>", "the task")
    .option("--json", "print JSON")
    .action((id: string, options: { json?: boolean }) => showTask(id, options, terminal));
  command
    .command("new")
    .description("Write a task file of your own to start from")
    .argument("<id>", "lower-case words joined by hyphens")
    .option("--pr", "a task that makes a change, in place of one that reports findings")
    .option("--from <id>", "start from a copy of this task")
    .action((id: string, options: { pr?: boolean; from?: string }) => newTask(id, options, terminal));
  command
    .command("check")
    .description("Check task files. By default, all of your own")
    .argument("[tasks...]", "ids or files")
    .option("--repo <path>", "also say whether each fits this local repo, and what its probe finds there")
    .action((tasks: string[], options: { repo?: string }) => checkTasks(tasks, options, terminal));
};

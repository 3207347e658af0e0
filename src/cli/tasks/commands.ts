import type { CommandTable } from "../command.ts";

export const TASK_COMMANDS: CommandTable = {
  fix: {
    summary: "Turn an open finding into a small pull request, now",
    example: "fix 3f9a1c2e",
    load: async () => (await import("./fix.ts")).fixCommand,
  },
  task: {
    summary: "Show a task and its prompts, or write and check one of your own",
    example: "task show bug-finder",
    load: async () => (await import("./task.ts")).taskCommand,
  },
};

import type { CommandTable } from "./command.ts";
import { FLIGHT_COMMANDS } from "./flight/commands.ts";
import { ISSUE_COMMANDS } from "./issues/commands.ts";
import { JOB_COMMANDS } from "./jobs/commands.ts";
import { MORNING_COMMANDS } from "./morning/commands.ts";
import { PLAN_COMMANDS } from "./plans/commands.ts";
import { SETUP_COMMANDS } from "./setup/commands.ts";
import { TASK_COMMANDS } from "./tasks/commands.ts";

export const COMMANDS: CommandTable = {
  ...SETUP_COMMANDS,
  run: {
    summary: "Spend what is about to expire. This is the cron entry",
    example: "run --now --repo ~/code/app --task lint-fix",
    load: async () => (await import("./run.ts")).runCommand,
  },
  "dry-run": {
    summary: "Print what a run would do and why, changing nothing",
    example: "dry-run --now --verbose",
    load: async () => (await import("./run.ts")).dryRunCommand,
  },
  try: {
    summary: "Run one shift on a local repo now, and show what it made",
    example: "try ~/code/app",
    load: async () => (await import("./try.ts")).tryCommand,
  },
  ...JOB_COMMANDS,
  ...MORNING_COMMANDS,
  ...PLAN_COMMANDS,
  ...FLIGHT_COMMANDS,
  ...ISSUE_COMMANDS,
  ...TASK_COMMANDS,
  "list-tasks": {
    summary: "List the tasks, your own included",
    example: "list-tasks --json",
    load: async () => (await import("./list.ts")).listTasksCommand,
  },
  "list-categories": {
    summary: "List the categories of tasks",
    example: "list-categories",
    load: async () => (await import("./list.ts")).listCategoriesCommand,
  },
  quota: {
    summary: "Show each provider's windows, what will expire, and whether a tick would run",
    example: "quota --check",
    load: async () => (await import("./quota.ts")).quotaCommand,
  },
  verify: {
    summary: "Check the journal and the stored evidence for changes",
    example: "verify",
    load: async () => (await import("./verify.ts")).verifyCommand,
  },
};

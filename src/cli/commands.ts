import type { DefineCommand } from "./command.ts";

interface Entry {
  summary: string;
  example: string;
  load(): Promise<DefineCommand>;
}

export const COMMANDS: Readonly<Record<string, Entry>> = {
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

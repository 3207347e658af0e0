import type { CommandTable } from "../command.ts";

export const PLAN_COMMANDS: CommandTable = {
  plan: {
    summary: "Queue your own work: add, draft, approve, inspect, retry, merge, import",
    example: 'plan add "Add a --json flag" --repo ~/code/app --done "npm test"',
    load: async () => (await import("./plan.ts")).planCommand,
  },
};

import type { DefineCommand } from "./command.ts";

interface Entry {
  summary: string;
  example: string;
  load(): Promise<DefineCommand>;
}

export const COMMANDS: Readonly<Record<string, Entry>> = {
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

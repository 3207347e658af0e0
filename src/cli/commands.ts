import type { DefineCommand } from "./command.ts";

interface Entry {
  summary: string;
  example: string;
  load(): Promise<DefineCommand>;
}

export const COMMANDS: Readonly<Record<string, Entry>> = {
  verify: {
    summary: "Check the journal and the stored evidence for changes",
    example: "verify",
    load: async () => (await import("./verify.ts")).verifyCommand,
  },
};

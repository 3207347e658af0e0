import type { CommandTable } from "../command.ts";

export const ISSUE_COMMANDS: CommandTable = {
  add: {
    summary: "Watch a repo for issues labelled `agent`, and create the labels",
    example: "add octocat/app",
    load: async () => (await import("./repos.ts")).addCommand,
  },
  remove: {
    summary: "Stop watching a repo",
    example: "remove octocat/app",
    load: async () => (await import("./repos.ts")).removeCommand,
  },
  watch: {
    summary: "Serve labelled issues within seconds, here or as a user service",
    example: "watch start",
    load: async () => (await import("./watch.ts")).watchCommand,
  },
};

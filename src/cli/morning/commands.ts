import type { CommandTable } from "../command.ts";

export const MORNING_COMMANDS: CommandTable = {
  brief: {
    summary: "Sum up the last 24 hours in ten lines",
    example: "brief --since 3d --format markdown",
    load: async () => (await import("./brief.ts")).briefCommand,
  },
  report: {
    summary: "Write one self-contained page on the last night, or on one job",
    example: "report --since yesterday",
    load: async () => (await import("./report.ts")).reportCommand,
  },
};

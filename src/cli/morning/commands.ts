import type { CommandTable } from "../command.ts";

export const MORNING_COMMANDS: CommandTable = {
  brief: {
    summary: "Sum up the last 24 hours in ten lines",
    example: "brief --since 3d --format markdown",
    load: async () => (await import("./brief.ts")).briefCommand,
  },
};

import type { CommandTable } from "../command.ts";

export const FLIGHT_COMMANDS: CommandTable = {
  flight: {
    summary: "Record a long piece of work in your own checkout, and prove that it is done",
    example: 'flight init "Move to the new parser" --done "npm test" --deadline 6h',
    load: async () => (await import("./flight.ts")).flightCommand,
  },
};

import type { CommandTable } from "../command.ts";

export const FLIGHT_COMMANDS: CommandTable = {
  audit: {
    summary: "Queue a loop that scores a repo against a spec and closes the gaps",
    example: "audit --repo ~/code/app --spec docs/spec.md",
    load: async () => (await import("./audit.ts")).auditCommand,
  },
  flight: {
    summary: "Record a long piece of work in your own checkout, and prove that it is done",
    example: 'flight init "Move to the new parser" --done "npm test" --deadline 6h',
    load: async () => (await import("./flight.ts")).flightCommand,
  },
};

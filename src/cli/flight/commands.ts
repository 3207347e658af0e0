import type { CommandTable } from "../command.ts";

export const FLIGHT_COMMANDS: CommandTable = {};

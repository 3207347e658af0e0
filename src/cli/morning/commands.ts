import type { CommandTable } from "../command.ts";

export const MORNING_COMMANDS: CommandTable = {};

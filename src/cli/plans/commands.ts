import type { CommandTable } from "../command.ts";

export const PLAN_COMMANDS: CommandTable = {};

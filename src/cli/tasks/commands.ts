import type { CommandTable } from "../command.ts";

export const TASK_COMMANDS: CommandTable = {};

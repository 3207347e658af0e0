import type { CommandTable } from "../command.ts";

export const JOB_COMMANDS: CommandTable = {};

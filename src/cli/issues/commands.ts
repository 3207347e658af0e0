import type { CommandTable } from "../command.ts";

export const ISSUE_COMMANDS: CommandTable = {};

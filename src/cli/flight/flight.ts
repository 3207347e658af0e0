import type { DefineCommand } from "../command.ts";
import { defineContractCommands } from "./contract-commands.ts";
import { defineReadingCommands } from "./reading-commands.ts";
import { defineRecordingCommands } from "./recording-commands.ts";

export const flightCommand: DefineCommand = (command, terminal) => {
  defineContractCommands(command, terminal);
  defineRecordingCommands(command, terminal);
  defineReadingCommands(command, terminal);
};

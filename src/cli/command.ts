import type { Command } from "commander";
import type { Env } from "../config/home.ts";

/** A command's view of its process. Results go to `print` and diagnostics to `warn`. */
export interface Terminal {
  env: Env;
  cwd: string;
  /** Whether stdout is a terminal. */
  interactive: boolean;
  /** Whether to use colour: on a terminal, unless NO_COLOR is set. */
  colour: boolean;
  print(text: string): void;
  printJson(value: unknown): void;
  warn(text: string): void;
  /** Makes the exit code 1: something needs the user. */
  fail(): void;
}

/** Gives a command its arguments, options and action. It is loaded only when the command is named. */
export type DefineCommand = (command: Command, terminal: Terminal) => void;

/** Commands by name. `example` is a command line without the program's name. */
export type CommandTable = Readonly<
  Record<string, { summary: string; example: string; load(): Promise<DefineCommand> }>
>;

import * as clack from "@clack/prompts";
import { NightshiftError } from "../../../model/errors.ts";
import { stripControls } from "../../../outbound/controls.ts";
import type { Terminal } from "../../command.ts";

export interface Choice<Value> {
  value: Value;
  label: string;
  hint?: string;
}

export interface Questions {
  confirm(message: string, suggested: boolean): Promise<boolean>;
  select<Value>(message: string, choices: Choice<Value>[]): Promise<Value>;
  text(message: string): Promise<string>;
  secret(message: string): Promise<string>;
}

export interface Dialogue {
  say(text: string): void;
  warn(text: string): void;
  end(text: string): void;
  /** Absent when nobody is there to answer. */
  ask?: Questions;
}

export function scriptedDialogue(terminal: Terminal): Dialogue {
  const say = (text: string): void => terminal.print(stripControls(text));
  return { say, end: say, warn: (text) => terminal.warn(stripControls(text)) };
}

export function terminalDialogue(): Dialogue {
  clack.intro("Nightshift set-up");
  return {
    say: (text) => clack.log.info(stripControls(text)),
    warn: (text) => clack.log.warn(stripControls(text)),
    end: clack.outro,
    ask: {
      confirm: (message, initialValue) => answer<boolean>(clack.confirm({ message, initialValue })),
      async select(message, choices) {
        const options = choices.map(({ label, hint }, value) => ({
          value,
          label: hint ? `${label} (${hint})` : label,
        }));
        return (choices[await answer<number>(clack.select({ message, options }))] as (typeof choices)[number]).value;
      },
      text: async (message) => ((await answer<string>(clack.text({ message }))) ?? "").trim(),
      // A token that wrapped on the screen is copied with spaces in it.
      secret: async (message) => ((await answer<string>(clack.password({ message }))) ?? "").replace(/\s/g, ""),
    },
  };
}

async function answer<Value>(prompt: Promise<Value | symbol>): Promise<Value> {
  const value = await prompt;
  if (!clack.isCancel(value)) return value as Value;
  const remedy = "Your answers so far are saved, and `nightshift init` goes on from there.";
  throw new NightshiftError({ code: "cancelled", reach: "setup", cause: "Set-up was cancelled", remedy });
}

import { existsSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { resolvePath } from "../config/home.ts";
import { SECOND } from "../model/time.ts";
import { type Adapter, type Launch, type Observation, POLL_MS, type Run, type Setup } from "./adapter.ts";
import { answerIn, lastJsonObject } from "./answer.ts";
import { findProgram, shownPath } from "./program.ts";
import { promptWithSchema } from "./prompt.ts";

/** How long a program may stay silent after a whole answer before that is taken as its last word. */
const LINGER_MS = 15 * SECOND;
/** At least this much of the output's end is kept, to find the answer in. */
const KEPT_OUTPUT = 300_000;

const usageSchema = z.object({ usage: z.object({ tokens: z.number().min(0).max(Number.MAX_SAFE_INTEGER) }) });

export function command(setup: Setup): Adapter {
  const [name = "", ...rest] = setup.agent.command ?? [];
  const program = findProgram(setup, name, "Give agent.command as a list: the program, then each argument.");
  const args = rest.map((arg) => (/^~\/[^\n]*$/.test(arg) ? resolvePath(arg, "/") : arg));
  const files = args
    .map((arg) => arg.replace(/^--?[\w-]+=/, ""))
    .filter((path) => isAbsolute(path) && existsSync(path) && statSync(path).isFile())
    .map((path) => shownPath(setup, path));

  return {
    launch: (run) => ({
      argv: [program, ...args],
      env: {
        NIGHTSHIFT_STEP: run.step,
        ...(run.model && { NIGHTSHIFT_MODEL: run.model }),
        ...(run.effort && { NIGHTSHIFT_EFFORT: run.effort }),
      },
      stdin: promptWithSchema(run),
      hosts: [],
      readable: files,
      tokensComeLast: true,
      ...outputReader(run),
    }),
  };
}

function outputReader(run: Run): Pick<Launch, "read" | "poll" | "finish"> {
  const required = z.array(z.string()).catch([]).parse(run.answerSchema.required);
  let [older, recent] = ["", ""];
  let isCut = false;
  let silentPolls = 0;

  /** Once the start is lost, an indented object could be part of a larger one, so it cannot be the answer. */
  function kept(): string {
    const text = older + recent;
    if (!isCut) return text;
    const start = `\n${text}`.lastIndexOf("\n{");
    return start < 0 ? "" : text.slice(start);
  }

  /** For a program that answers and then does not exit. */
  function lastWord(): Observation[] {
    const output = kept();
    const answer = /\}\s*(```\s*)?$/.test(output.slice(-100)) ? lastJsonObject(output) : undefined;
    return answer && required.every((key) => key in answer) ? [{ kind: "end", end: { end: "answered", answer } }] : [];
  }

  return {
    read(line) {
      if (recent.length > KEPT_OUTPUT) [isCut, older, recent] = [older !== "", recent, ""];
      recent += `${line}\n`;
      silentPolls = 0;
      return [];
    },
    poll: () => (++silentPolls === LINGER_MS / POLL_MS ? lastWord() : []),
    finish(result) {
      const output = kept();
      const tokens = usageSchema.safeParse(lastJsonObject(output)).data?.usage.tokens;
      const usage: Observation[] = tokens === undefined ? [] : [{ kind: "usage", tokens: Math.ceil(tokens) }];
      if (result.exitCode === 0) return [...usage, { kind: "end", end: answerIn(output) }];
      return result.end === "idle" ? [...usage, ...lastWord()] : usage;
    },
  };
}

import { existsSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { SECOND } from "../model/time.ts";
import type { Adapter, Launch, Observation, Run, Setup } from "./adapter.ts";
import { answerIn, lastJsonObject } from "./answer.ts";
import { expandHome, findProgram } from "./program.ts";
import { promptWithSchema } from "./prompt.ts";

/** How long a program may stay silent after a whole answer before that is taken as its last word. */
const LINGER_MS = 15 * SECOND;
/** Output is searched for the answer in memory. */
const MOST_OUTPUT = 32_000_000;

const usageSchema = z.object({ usage: z.object({ tokens: z.number().min(0).max(Number.MAX_SAFE_INTEGER) }) });

export function command(setup: Setup): Adapter {
  const [name = "", ...rest] = setup.agent.command ?? [];
  const remedy = "Give agent.command as a list: the program, then each argument.";
  const program = findProgram(setup, name, remedy);
  const args = rest.map((arg) => expandHome(setup, arg));
  const files = args
    .map((arg) => arg.replace(/^--?[\w-]+=/, ""))
    .filter((path) => isAbsolute(path) && existsSync(path) && statSync(path).isFile());

  return {
    launch: (run) => ({
      argv: [program.path, ...args],
      env: {
        NIGHTSHIFT_STEP: run.step,
        ...(run.model && { NIGHTSHIFT_MODEL: run.model }),
        ...(run.effort && { NIGHTSHIFT_EFFORT: run.effort }),
      },
      stdin: promptWithSchema(run),
      hosts: [],
      readable: [...program.readable, ...files],
      tokensComeLast: true,
      ...outputReader(run),
    }),
  };
}

function outputReader(run: Run): Pick<Launch, "read" | "finish" | "enough" | "release"> {
  const required = z.array(z.string()).catch([]).parse(run.answerSchema.required);
  const enough = new AbortController();
  let output = "";
  const hasAnswered = (): boolean => {
    const answer = /\}\s*(```\s*)?$/.test(output.slice(-100)) ? lastJsonObject(output) : undefined;
    return answer !== undefined && required.every((key) => key in answer);
  };
  const linger = setTimeout(() => hasAnswered() && enough.abort(), LINGER_MS);

  return {
    enough: enough.signal,
    release: () => clearTimeout(linger),
    read(line) {
      output += `${line}\n`;
      linger.refresh();
      if (output.length <= MOST_OUTPUT) return [];
      return [{ kind: "end", end: { end: "no-answer", detail: "The agent printed more than 32 MB" } }];
    },
    finish(result) {
      const tokens = usageSchema.safeParse(lastJsonObject(output)).data?.usage.tokens;
      const seen: Observation[] = tokens === undefined ? [] : [{ kind: "usage", tokens: Math.ceil(tokens) }];
      const lingered = enough.signal.aborted || (result.end === "idle" && hasAnswered());
      return result.exitCode === 0 || lingered ? [...seen, { kind: "end", end: answerIn(output) }] : seen;
    },
  };
}

import type { Command } from "commander";
import { oneOf } from "../../config/values.ts";
import { LIFTABLE_RULES } from "../../model/change.ts";
import type { Criterion } from "../../report/gate/index.ts";
import { DEADLINE_FORMS } from "../../sources/queue/deadline.ts";
import { PRIORITIES, type Priority, phasesSchema, type Terms, termsSchema } from "../../sources/queue/terms.ts";
import { collect, readValue, readYamlFile, withSources } from "./arguments.ts";

export interface TermFlags {
  title?: string;
  risk?: string;
  done?: string[];
  priority?: string;
  after?: string[];
  deadline?: string;
  nonGoal?: string[];
  from?: string[];
  lift?: string[];
  phases?: string;
  agent?: string;
  tokens?: string;
  minutes?: string;
  json?: boolean;
}

const FLAG_NAMES: Readonly<Record<string, string>> = {
  "": "The plan's text",
  what: "The plan's text",
  deps: "--after",
  non_goals: "--non-goal",
  lifts: "--lift",
  phases: "The phase",
};

export function withTermFlags(command: Command): Command {
  return command
    .option("--done <command>", "a command that must exit 0 on the final tree (repeatable)", collect)
    .option("--risk <risk>", "safe (the default), review or risky")
    .option("--priority <priority>", "critical, high, medium (the default) or low")
    .option("--after <id>", "a plan whose result this one builds on (repeatable)", collect)
    .option("--deadline <when>", DEADLINE_FORMS)
    .option("--non-goal <text>", "what to leave alone: words, a path or a glob (repeatable)", collect)
    .option("--from <repo>", "another repo to learn from, mounted read-only (repeatable)", collect)
    .option("--lift <rule>", `a rule to lift (repeatable): ${LIFTABLE_RULES.join(", ")}`, collect)
    .option("--phases <file>", "a YAML list of phases")
    .option("--title <text>", "for the branch and the pull request; by default, the text's first line")
    .option("--agent <provider>", "the provider whose agent does the work")
    .option("--tokens <count>", "the plan's budget of tokens")
    .option("--minutes <count>", "the plan's budget of time")
    .option("--json", "print JSON");
}

export function readPriority(typed: string): Priority {
  return readValue(oneOf(PRIORITIES), typed, () => "priority");
}

/** Lays the flags over terms that are yet to be checked. `none` clears a value. */
export function withFlags(base: Record<string, unknown>, flags: TermFlags, cwd: string, now: number): Terms {
  const { title, risk, agent, tokens, minutes, deadline } = flags;
  const given = Object.entries({
    ...{ title, risk, agent, tokens, minutes, deadline },
    done: flags.done && answered((base.done ?? []) as Criterion[], flags.done),
    deps: flags.after?.join(","),
    lifts: flags.lift?.join(","),
    non_goals: flags.nonGoal?.filter((one) => one !== "none"),
    from: flags.from?.filter((one) => one !== "none"),
    phases: flags.phases === undefined ? undefined : readYamlFile(flags.phases, cwd, phasesSchema),
  }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, value === "none" && key !== "risk" ? undefined : value]],
  );
  const typed = { ...base, ...Object.fromEntries(given) };
  return withSources(
    readValue(termsSchema(now), typed, (key) => FLAG_NAMES[key] ?? `--${key}`),
    cwd,
  );
}

/** Commands go, in order, to the criteria that are only prose. Where there are none, they replace all. */
function answered(criteria: readonly Criterion[], commands: readonly string[]): Criterion[] {
  const prose = criteria.filter(({ command }) => !command);
  if (prose.length === 0) return commands.map((command) => ({ command }));
  const paired = Array.from({ length: Math.max(prose.length, commands.length) }, (_, index) => ({
    text: (prose[index] ?? prose.at(-1))?.text,
    command: commands[index] ?? commands.at(-1),
  }));
  return [...criteria.filter(({ command }) => command), ...paired];
}

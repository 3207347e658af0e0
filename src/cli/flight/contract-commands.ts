import type { Command } from "commander";
import { usageError } from "../../model/errors.ts";
import { count } from "../../model/words.ts";
import { commandLine, nameOf } from "../../report/gate/events.ts";
import type { Contract, Criterion } from "../../report/gate/index.ts";
import { findProgram } from "../../sandbox/paths.ts";
import { DEADLINE_FORMS, readDeadline } from "../../sources/queue/deadline.ts";
import type { Terminal } from "../command.ts";
import { collect } from "../plans/arguments.ts";
import { type Flight, flightIn, type Hangar, openFlight, openHangar, startFlight } from "./recorder.ts";
import { argvOf } from "./run-own.ts";
import { describeContract, describeGoalpost } from "./views.ts";

interface InitOptions {
  goal?: string;
  done?: string[];
  deadline?: string;
  nonGoal?: string[];
  risk?: string[];
  amend?: boolean;
  new?: boolean;
  reason?: string;
}

interface DoneOptions {
  cmd?: string;
  replace?: string;
  remove?: string;
  reason?: string;
}

export function defineContractCommands(flight: Command, terminal: Terminal): void {
  flight
    .command("init")
    .description("Fix the goal, deadline, non-goals, risks and done-criteria before the work starts")
    .argument("[goal...]", "what the work is for")
    .option("--goal <text>", "the same, as an option")
    .option("--done <command>", "a command that must exit 0 at the end (repeatable)", collect)
    .option("--deadline <when>", DEADLINE_FORMS)
    .option("--non-goal <text>", "what to leave alone: words, a path or a glob (repeatable)", collect)
    .option("--risk <text>", "what could go wrong (repeatable)", collect)
    .option("--amend", "change the current flight: replace its goal or deadline, or add to its lists")
    .option("--reason <text>", "why it is amended")
    .option("--new", "start another flight, though the current one is not green")
    .action((words: string[], options: InitOptions) => init(options.goal ?? words.join(" "), options, terminal));

  flight
    .command("done")
    .description("Add, replace or remove a done-criterion")
    .argument("[command...]", "a command that must exit 0, or with --cmd, what that command shows")
    .option("--cmd <command>", "the command that proves the words")
    .option("--replace <criterion>", "put it in place of this one, by number or name")
    .option("--remove <criterion>", "remove this one, by number or name")
    .option("--reason <text>", "why a criterion changes")
    .action((words: string[], options: DoneOptions) => done(words, options, terminal));

  flight
    .command("accept")
    .description("As the owner, accept the moved goalposts. They are still shown")
    .action(async () => {
      const current = await openFlight(terminal);
      const { contract, goalposts } = await current.gate();
      const open = goalposts.filter(({ approved }) => !approved);
      if (open.length > 0) await current.record({ kind: "contract", contract, approved: true });
      terminal.print(
        [`Accepted ${count(open.length, "moved goalpost")}.`, ...open.map(({ change }) => change)].join("\n  "),
      );
    });
}

/** By its number in `flight status`, its words or its command. */
export function findCriterion<Found extends Criterion>(criteria: readonly Found[], typed: string): Found {
  const found =
    criteria.find(({ text, command }) => typed === text || typed === command) ?? criteria[Number(typed) - 1];
  if (!found) throw usageError(`There is no criterion "${typed}"`, "`nightshift flight status` lists them.");
  return found;
}

async function init(goal: string, options: InitOptions, terminal: Terminal): Promise<void> {
  const hangar = await openHangar(terminal);
  const extend = (contract: Contract): Contract => ({
    goal: goal.trim() || contract.goal,
    deadline: options.deadline === undefined ? contract.deadline : deadlineOf(options.deadline, hangar.clock()),
    nonGoals: merged(contract.nonGoals, options.nonGoal),
    risks: merged(contract.risks, options.risk),
    criteria: (options.done ?? []).reduce(
      (criteria, typed) => withCriterion(criteria, bareCommand(typed, terminal)),
      contract.criteria,
    ),
  });
  if (options.amend) return amend(await openFlight(terminal), extend, options.reason, terminal);

  if (!goal.trim()) throw usageError("A flight needs a goal", 'Give one: nightshift flight init "GOAL".');
  const contract = await checked(extend({ goal, nonGoals: [], risks: [], criteria: [] }), hangar);
  const last = hangar.flights.at(-1);
  if (last && !options.new && !(await flightIn(hangar, last).gate()).green) {
    throw usageError(`Flight ${last} is under way here`, "Add --amend to change it, or --new to start another.");
  }
  const flight = await startFlight(hangar, contract);
  terminal.print(describeContract(flight, await flight.gate()));
  if (contract.criteria.length === 0) terminal.warn('Add a done-criterion before you start: flight done "COMMAND".');
}

async function done(words: string[], options: DoneOptions, terminal: Terminal): Promise<void> {
  const flight = await openFlight(terminal);
  const { cmd, replace, remove } = options;
  const given = (): Criterion => {
    if (cmd !== undefined) return { text: words.join(" ").trim() || undefined, command: cmd.trim() };
    return bareCommand(commandLine(argvOf(words)), terminal);
  };
  const change = ({ criteria }: Contract): Criterion[] => {
    if (remove !== undefined) return criteria.toSpliced(criteria.indexOf(findCriterion(criteria, remove)), 1);
    const criterion = given();
    if (replace === undefined) return withCriterion(criteria, criterion);
    const old = findCriterion(criteria, replace);
    return criteria.with(criteria.indexOf(old), { ...criterion, text: criterion.text ?? old.text });
  };
  await amend(flight, (contract) => ({ ...contract, criteria: change(contract) }), options.reason, terminal);
}

async function amend(
  flight: Flight,
  change: (contract: Contract) => Contract,
  reason: string | undefined,
  terminal: Terminal,
): Promise<void> {
  await flight.catchUp();
  const before = await flight.gate();
  await flight.record({ kind: "contract", contract: await checked(change(before.contract), flight), reason });
  const after = await flight.gate();
  terminal.print(describeContract(flight, after));
  for (const goalpost of after.goalposts.slice(before.goalposts.length)) terminal.warn(describeGoalpost(goalpost));
}

/** Plain words that start with no known program were meant as a description. */
function bareCommand(typed: string, { env }: Terminal): Criterion {
  const command = typed.trim();
  const [, first] = /^(\p{L}+)(?: \p{L}+)+\.?$/u.exec(command) ?? [];
  if (first && !findProgram(first, env.PATH))
    throw usageError(
      `"${command}" is words, which prove nothing`,
      `Give its command: flight done "${command}" --cmd "COMMAND".`,
    );
  return { command };
}

/** A command that the filter would alter could never be run again from the record. */
async function checked(contract: Contract, { outbound }: Hangar): Promise<Contract> {
  for (const { command } of contract.criteria) {
    if (!command) throw usageError("A criterion needs a command", 'Give one, as in: flight done "npm test".');
    const clean = await outbound.scrub(command);
    if (clean !== command)
      throw usageError(`"${clean}" holds a secret or a control character`, "Name a variable in its place.");
  }
  return contract;
}

/** It takes the place of one with the same name or command. */
function withCriterion(criteria: Criterion[], added: Criterion): Criterion[] {
  const index = criteria.findIndex((one) => nameOf(one) === nameOf(added) || one.command === added.command);
  return index < 0
    ? [...criteria, added]
    : criteria.with(index, { ...added, text: added.text ?? criteria[index]?.text });
}

function merged(items: string[], more: string[] = []): string[] {
  return [...new Set([...items, ...more.map((item) => item.trim()).filter(Boolean)])];
}

function deadlineOf(typed: string, now: number): number {
  const deadline = readDeadline(typed.trim(), now);
  if (deadline === undefined) throw usageError(`Cannot read the deadline "${typed}"`, `Give ${DEADLINE_FORMS}.`);
  if (deadline <= now) throw usageError(`The deadline "${typed}" has passed`, "Give one that is still to come.");
  return deadline;
}

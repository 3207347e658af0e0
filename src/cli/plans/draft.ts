import { createInterface } from "node:readline";
import { NightshiftError, usageError } from "../../model/errors.ts";
import { stripControls } from "../../outbound/controls.ts";
import { type Context, openContext } from "../../shift/context.ts";
import {
  BROKEN_OFF,
  DRAFT_PREFIX,
  type Interview,
  MAX_QUESTIONS,
  type Proposal,
  proposalIn,
  proposedTerms,
} from "../../sources/queue/draft.ts";
import { findPlan, SOURCE, standingOf } from "../../sources/queue/plans.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { abortOnSignals, tickUntilSignalled } from "../run.ts";
import { allowedRepo } from "./arguments.ts";
import { queuePlan } from "./authoring.ts";
import { readPriority, type TermFlags, withFlags, withTermFlags } from "./flags.ts";
import { describePlan } from "./views.ts";

const QUESTION_ROUNDS = 3;

type Flags = TermFlags & { repo: string };
/** Asks the owner. It gives undefined once the input has ended. */
type Put = (question: string) => Promise<string | undefined>;

export const defineDraft: DefineCommand = (plan, terminal) => {
  const command = plan
    .command("draft")
    .description(
      "Have the agent interview you and propose a plan, to edit and approve. Answers may be piped, one a line",
    )
    .argument("[text...]", "what is to be done")
    .option("--repo <repo>", "OWNER/NAME or a path", ".");
  withTermFlags(command).action(async (words: string[], flags: Flags) => {
    const signal = abortOnSignals();
    // Without terminal mode the terminal's own line editing works as usual.
    const input = createInterface({ input: process.stdin, terminal: false, signal });
    const lines = input[Symbol.asyncIterator]();
    const put: Put = async (question) => {
      terminal.warn(`\n${stripControls(question)}`);
      const { value } = await lines.next();
      signal.throwIfAborted();
      return value?.trim();
    };
    try {
      await draft(words.join(" ").trim(), flags, put, terminal);
    } catch (error) {
      throw signal.aborted ? noDraft("it was interrupted") : error;
    } finally {
      input.close();
    }
  });
};

async function draft(typed: string, flags: Flags, put: Put, terminal: Terminal): Promise<void> {
  const context = openContext(terminal.env);
  const { store, clock } = context;
  const repo = await allowedRepo(flags.repo, terminal.cwd, context);
  const goal = typed || (await put("What is to be done?"));
  if (!goal) throw usageError("There is nothing to draft", "Say what is to be done.");
  // A slip in the flags must show before any quota is spent.
  for (const id of withFlags({ what: goal }, flags, terminal.cwd, clock()).deps) findPlan(store, id);
  readPriority(flags.priority ?? "medium");

  const interview: Interview = { repo, goal, answers: [], isLast: false, agent: flags.agent };
  const queue = (terms: Record<string, unknown>): string =>
    queuePlan(context, repo, withFlags(terms, flags, terminal.cwd, clock()), flags).id;
  const proposal = await converse(interview, put, context, terminal).catch((error) => {
    if (interview.answers.some(({ answer }) => answer))
      terminal.warn(`nightshift: Your answers are kept in ${queue(proposedTerms(interview))}.`);
    throw error;
  });
  const id = queue(proposedTerms(interview, proposal));
  if (flags.json) return terminal.printJson({ id });
  const shown = describePlan(standingOf(store, findPlan(store, id)), context);
  terminal.print(stripControls(`${shown}\nChange it with \`nightshift plan edit ${id}\`.`));
}

/** Adds the owner's answers to the interview, until the agent has no question left. */
async function converse(interview: Interview, put: Put, context: Context, terminal: Terminal): Promise<Proposal> {
  for (let round = 1; ; round++) {
    const proposal = await takeTurn(interview, context, terminal);
    const questions = interview.isLast ? [] : (proposal.questions ?? []).slice(0, MAX_QUESTIONS);
    if (questions.length === 0) return proposal;
    interview.isLast = round === QUESTION_ROUNDS;
    for (const question of questions) {
      const answer = await put(question);
      interview.isLast ||= answer === undefined;
      interview.answers.push({ question, answer: answer ?? "" });
    }
  }
}

async function takeTurn(interview: Interview, context: Context, terminal: Terminal): Promise<Proposal> {
  const { store } = context;
  const task = `${DRAFT_PREFIX}${process.pid}`;
  terminal.warn(
    interview.answers.length > 0 ? "\nThe agent is thinking it over..." : "The agent is reading the repo...",
  );
  store.state.set(task, interview);
  const order = { now: true, dryRun: false, task, sources: [SOURCE] };
  const { jobs, reason } = await tickUntilSignalled(context, order, terminal).finally(() => store.state.remove(task));
  const job = jobs.at(-1);
  const proposal = job?.outcome === "answered" && proposalIn(store.journal.of(job.id));
  if (proposal) return proposal;
  // No tick would resume it, so `status` must not say that one will.
  if (job?.outcome === "parked")
    store.journal.append(job.id, { type: "job-ended", outcome: "blocked", reason: BROKEN_OFF });
  throw noDraft(job?.reason ?? reason);
}

function noDraft(why: string): NightshiftError {
  return new NightshiftError({ code: "no-draft", reach: "job", cause: `No plan was drafted: ${why}`, remedy: "" });
}

import { Option } from "commander";
import type { Env } from "../../../config/home.ts";
import { describeError } from "../../../model/errors.ts";
import { examine, isHealthy } from "../../../setup/doctor/index.ts";
import { applyChoices, type Choices, findAgentCli, PLANS, type PlanKind } from "../../../setup/offers.ts";
import { manageService, openScheduledContext, TICK } from "../../../setup/service.ts";
import { type Context, openContext } from "../../../shift/context.ts";
import type { RunResult } from "../../../shift/result.ts";
import { runTick } from "../../../shift/tick.ts";
import type { DefineCommand, Terminal } from "../../command.ts";
import { tickUntilSignalled } from "../../run.ts";
import { describeRun } from "../../run-view.ts";
import { describeDiagnoses } from "../doctor.ts";
import { installSchedule } from "../install.ts";
import { askForProvider, askForRepos, type ChoiceFlags, choicesFromFlags } from "./choices.ts";
import { gatherCredentials } from "./credentials.ts";
import { type Dialogue, scriptedDialogue, terminalDialogue } from "./dialogue.ts";

interface Options extends ChoiceFlags {
  yes?: boolean;
  install?: boolean;
  firstJob?: boolean;
}

const FIRST_JOB = { now: true, dryRun: false, sources: ["catalogue"] };

export const initCommand: DefineCommand = (command, terminal) => {
  command
    .addOption(new Option("--provider <kind...>", "spend this subscription").choices(Object.keys(PLANS)))
    .option("--repo <repo...>", "work on this repo: a path, OWNER/NAME or its URL")
    .option("--owner <name...>", "work on this account's repos")
    .option("--github-url <url>", "GitHub Enterprise's API, as https://HOST/api/v3")
    .addOption(
      new Option("--gitea-url <url>", "Gitea's or Forgejo's API, as https://HOST/api/v1").conflicts("githubUrl"),
    )
    .option("--install", "install the schedule")
    .option("--first-job", "run one job now")
    .option("-y, --yes", "ask nothing, and do only what the flags say. The default without a terminal")
    .action((options: Options) => init(options, terminal));
};

async function init(options: Options, terminal: Terminal): Promise<void> {
  const shell = terminal.env;
  const given = await choicesFromFlags(options, openContext(shell), terminal.cwd);
  const canAsk = !options.yes && terminal.interactive && process.stdin.isTTY;
  const dialogue = canAsk ? terminalDialogue() : scriptedDialogue(terminal);
  await configure(given, dialogue, terminal);
  await gatherCredentials(dialogue, shell);

  dialogue.say("Checking all this as a scheduled run would meet it...");
  const diagnoses = (await examine(shell)).filter(({ name, status }) => status !== "ok" && name !== "schedule");
  if (diagnoses.length > 0) dialogue.warn(describeDiagnoses(diagnoses, false));
  if (!isHealthy(diagnoses)) {
    terminal.fail();
    return dialogue.end("Mend what failed, then run `nightshift init` again. Your answers are saved.");
  }

  const hasWork = await preview(shell, dialogue);
  const isScheduled = await offerSchedule(options, dialogue, terminal);
  const question = "Run one job now? It spends quota without waiting for a surplus.";
  if (options.firstJob || (hasWork && (await dialogue.ask?.confirm(question, true))))
    await firstJob(dialogue, terminal);
  dialogue.end(
    isScheduled
      ? "All set. `nightshift status` says what it is doing, and `nightshift brief` what it did."
      : "Nothing runs by itself until `nightshift install`. `nightshift run --now` works at once.",
  );
}

/** Each answer is saved as it comes, so that a cancelled set-up loses none. */
async function configure(given: Choices, { ask, say }: Dialogue, { env, cwd }: Terminal): Promise<void> {
  const { home } = openContext(env);
  let config = applyChoices(home, env, given);
  if (ask && !given.providers) config = applyChoices(home, env, await askForProvider(ask, openContext(env)));
  if (ask && !given.repos?.length && !given.owners?.length)
    config = applyChoices(home, env, await askForRepos(ask, openContext(env), cwd));
  say(`The config is ${home.config}.`);

  const found = (Object.keys(PLANS) as PlanKind[]).filter((kind) => findAgentCli(kind, env));
  if (config.providers.some(({ kind }) => kind !== "budget"))
    say("No vendor is known to approve of emptying a plan on a schedule: read your plan's terms.");
  else if (!ask && config.providers.length === 0 && found.length > 0)
    say(`Your agent CLIs can run on ${found.join(", ")}. Choose with --provider.`);
}

/** Says whether there is a first job to offer. */
async function preview(shell: Env, { say }: Dialogue): Promise<boolean> {
  const { signal } = new AbortController();
  const tick = await runTick(openScheduledContext(shell), { now: false, dryRun: true }, signal);
  say(`A dry run of the next tick:\n${describeBriefly(tick, true)}`);
  const [job] = (await runTick(contextForOneJob(shell), { ...FIRST_JOB, dryRun: true }, signal)).jobs;
  if (job && tick.jobs.length === 0) say(`With quota to spend, it would try ${job.task} on ${job.repo} first.`);
  return job !== undefined;
}

async function offerSchedule({ install }: Options, { ask, say, warn }: Dialogue, terminal: Terminal): Promise<boolean> {
  const isInstalled = (await manageService(TICK, terminal.env).holders()).length > 0;
  const question = `Look for expiring quota every ${TICK.everyMinutes} minutes?`;
  if (!install && (isInstalled || !(await ask?.confirm(question, true)))) return isInstalled;
  try {
    const { summary, warnings } = await installSchedule(terminal.env);
    say(summary);
    warnings.forEach(warn);
    return true;
  } catch (error) {
    warn(describeError(error));
    terminal.fail();
    return false;
  }
}

async function firstJob({ say }: Dialogue, terminal: Terminal): Promise<void> {
  const result = await tickUntilSignalled(contextForOneJob(terminal.env), FIRST_JOB, terminal);
  const stories = result.jobs.map(({ id }) => `The whole story: nightshift show ${id}`);
  say([describeBriefly(result, false), ...stories].join("\n"));
}

function contextForOneJob(shell: Env): Context {
  const context = openScheduledContext(shell);
  return { ...context, config: { ...context.config, tasks_per_run: 1 } };
}

function describeBriefly(result: RunResult, dryRun: boolean): string {
  return describeRun({ ...result, passedOver: [], heldBackBy: undefined }, { dryRun, verbose: false });
}

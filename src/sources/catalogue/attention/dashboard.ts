import type { Task } from "../../../config/task-schema.ts";
import type { Offer } from "../../../forge/forge.ts";
import { codeSpan, fitBody } from "../../../outbound/markdown.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import type { Demand } from "../../source.ts";
import { isListed } from "../discover.ts";
import { staysLocal, switchedOff, undeliverable } from "../selection/eligibility.ts";
import { appealOf, LEAST_APPEAL, tallyVerdicts } from "../selection/rank.ts";
import type { Standing } from "../selection/select.ts";
import { openFiles, steeringOf } from "../selection/standing.ts";
import { DASHBOARD, findDashboard, type Steering, writeBoxes } from "./boxes.ts";
import { narrow } from "./repo-file.ts";
import { silenceIn } from "./silence.ts";
import type { Ledger } from "./trace.ts";

const TITLE = "nightshift: Dashboard";

interface Overview {
  standings: readonly Standing[];
  tasks: readonly Task[];
  /** Our open pull requests and issues. */
  offers: readonly Offer[];
}

/** Brings a repo's dashboard up to date. One is opened once there is work to show, and never again once closed. */
export async function ensureDashboard(standing: Standing, overview: Overview, demand: Demand): Promise<void> {
  const { repo, ledger } = standing;
  if (!isListed(repo) || !repo.takesIssues || !ledger) return;
  const listed = findDashboard(overview.offers, repo.name);
  const open = overview.offers.filter((offer) => offer.repo === repo.name && offer !== listed);
  if (!listed && open.length === 0) return;
  const wishes = await openFiles(repo, demand).wishes();
  if ("against" in wishes) return;
  const settings = narrow(standing.settings, wishes);
  if (!settings.dashboard) return;

  const tasks = overview.tasks.filter((task) => !switchedOff(task, settings) && !undeliverable(task, repo, settings));
  const write = async (ticked: Steering): Promise<string> => {
    const steering = { ...ticked, next: ticked.next.filter((id) => !standing.misfits[id]) };
    const paused = pausedLines({ ...standing, ledger, steering }, { ...overview, tasks }, demand.clock());
    const text = paragraphs(
      section(
        "Open",
        open.map(({ marker, url }) => `${codeSpan(marker.task)}: ${url}`),
      ),
      section("Waiting", waitingLines(repo.name, tasks, demand)),
      section("Paused", paused),
      "## Steer\n\nTick a box, and the next run that has quota acts on it.",
      writeBoxes(
        steering,
        tasks.map(({ id }) => id),
      ),
    );
    return fitBody(await demand.outbound.scrub(text), { task: DASHBOARD, job: DASHBOARD });
  };
  const forge = await demand.hostedForge();
  const body = await write(standing.steering);
  if (!listed) await forge.ensureIssue(repo, { title: TITLE, body });
  if (!listed || body === listed.body.replaceAll("\r\n", "\n")) return;
  // Read again at the last moment, so that a box ticked meanwhile is kept.
  const live = await forge.getItem(repo, listed.number);
  if (live?.state !== "open") return;
  await forge.updateItem(repo, live, { body: await write(steeringOf({ ...listed, ...live }, demand)) });
}

function section(title: string, lines: readonly string[]): string {
  return `## ${title}\n\n${lines.map((line) => `- ${line}`).join("\n") || "Nothing."}`;
}

/** A job's own reason stays here: it may name other repos, or say what a sensitive task has found. */
function waitingLines(repo: string, tasks: readonly Task[], { store }: Demand): string[] {
  const isPublic = (id: string): boolean =>
    tasks.some((task) => task.id === id && !task.sensitive && !staysLocal(task));
  return store.jobs
    .unfinished()
    .filter((job) => job.repo === repo && isPublic(job.task))
    .map(({ task, step }) => {
      const need = step?.startsWith("publish") ? "is ready, and waits for room" : "goes on when there is quota";
      return `${codeSpan(task)} ${need}`;
    });
}

function pausedLines(standing: Standing & { ledger: Ledger }, { standings, tasks }: Overview, now: number): string[] {
  const { steering, ledger, recent } = standing;
  const tallies = tallyVerdicts(
    ledger,
    standings.flatMap((each) => each.ledger ?? []),
    now,
  );
  const resting = tasks.filter((task) => appealOf(task, standing.runs(task.id), tallies.get(task.id)) < LEAST_APPEAL);
  const silence = silenceIn([ledger], recent[0]?.updatedAt ?? 0, now);
  return [
    steering.paused && "Everything, by the box below.",
    silence !== undefined &&
      `New work is slowed: nothing has had an answer since ${new Date(silence.since).toISOString().slice(0, 10)}.`,
    ...steering.pausedTasks.map((id) => `${codeSpan(id)}, by its box below.`),
    ...resting.map(({ id }) => `${codeSpan(id)} rests, because its work was turned down or ignored.`),
  ].filter((line) => line !== false);
}

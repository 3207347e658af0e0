import type { Item, Offer } from "../../forge/forge.ts";
import { LIFTABLE_RULES } from "../../model/change.ts";
import { NightshiftError } from "../../model/errors.ts";
import type { Ending } from "../../model/job.ts";
import { HOUR } from "../../model/time.ts";
import { fitBody, fitTitle } from "../../outbound/markdown.ts";
import { AUTHOR } from "../../workspace/git.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findViolations } from "../rules/index.ts";
import { forgeFor, type Pause, perform, type Recipe, type StepContext } from "../step.ts";

export interface Offering {
  title: string;
  body: string;
  draft: boolean;
  /** The branch's name. The next free number is added where it holds other work. */
  branch: string;
  /** Updates this pull request of ours in place of opening one, unless its branch has moved from `head`. */
  replaces?: { number: number; head: string };
  evenIfStale: boolean;
  /** The source's last word, asked while no other lane can publish. An ending or a pause holds the change back. */
  admit?(context: StepContext, offers: Offer[], patch: string): Promise<Ending | Pause | undefined>;
}

/** Pushes the job's head and opens its pull request. Wherever it is killed, a second run finds what the first did. */
export function publishChange(offering: Offering): Recipe<Ending | { movedTo: string }> {
  return perform({ name: "publish", perform: (context) => context.publishing(() => publish(context, offering)) });
}

async function publish(context: StepContext, offering: Offering): Promise<Ending | Pause | { movedTo: string }> {
  const { job, outbound } = context;
  const { replaces } = offering;
  const [workspace, forge] = await Promise.all([context.workspace(), forgeFor(context, job.repo)]);
  const { base, head } = workspace.position();
  const [offers, branches, patch] = await Promise.all([
    forge.listOffers(job.repo),
    workspace.mirror.remote.branches(`${offering.branch}*`),
    workspace.patchId(),
  ]);

  let branch = [...branches].find(([, commit]) => commit === head)?.[0];
  const made = offers.find(({ kind, marker }) => kind === "pr" && marker.job === job.id && marker.head === head);
  if (made) return endingOf(context, offering, made, branch ?? offering.branch);
  if (!branch) {
    const held = await offering.admit?.(context, offers, patch);
    if (held) return held;
    const tip = await workspace.mirror.update();
    if (tip !== base && !offering.evenIfStale) return { movedTo: tip };
    await refuseSecretsInHistory(context, workspace);
    branch = replaces
      ? offering.branch
      : await freeBranch(context, workspace, { name: offering.branch, branches, offers });
    const pushed =
      branch &&
      (await workspace.mirror.remote.push(workspace.gitDir, {
        branch,
        commit: head,
        expected: replaces?.head ?? null,
      }));
    if (!branch || !pushed)
      return { outcome: "blocked", reason: `Someone else has just pushed to ${branch ?? offering.branch}.` };
  }

  const title = fitTitle(await outbound.scrub(offering.title));
  const existing = replaces && offers.find(({ kind, number }) => kind === "pr" && number === replaces.number);
  const superseded = existing && [...new Set([existing.marker.superseded ?? [], existing.marker.patch ?? []].flat())];
  const body = fitBody(await outbound.scrub(offering.body), { task: job.task, job: job.id, patch, superseded, head });
  if (existing) await forge.updateItem(job.repo, existing, { body });
  const item = existing ?? (await forge.ensurePullRequest(job.repo, { branch, title, body, draft: offering.draft }));
  return endingOf(context, offering, item, branch);
}

function endingOf({ job }: StepContext, { replaces, draft }: Offering, { url }: Item, branch: string): Ending {
  const outcome = replaces ? "updated" : job.repo.local ? "branch" : "pr";
  return { outcome, url, branch, reason: draft ? "Unproven: no check could confirm it." : undefined };
}

/** Undefined when another machine is offering the same task just now. */
async function freeBranch(
  context: StepContext,
  workspace: Workspace,
  { name, branches, offers }: { name: string; branches: Map<string, string>; offers: Offer[] },
): Promise<string | undefined> {
  for (let number = 1; ; number++) {
    const branch = number === 1 ? name : `${name}-${number}`;
    const commit = branches.get(branch);
    if (!commit) return branch;
    if (offers.some(({ marker, state }) => marker.head === commit && state !== "open")) continue;
    const tip = await workspace.mirror.update(branch);
    const [email, seconds] = (await workspace.git.text(["show", "--no-patch", "--format=%ce %ct", tip])).split(" ");
    const isSettled = offers.some(({ marker }) => marker.head === tip);
    if (!isSettled && email === AUTHOR.email && context.clock() - Number(seconds) * 1000 < HOUR) return undefined;
  }
}

/** The rules saw the whole diff. A secret that one commit adds and the next removes would still be pushed. */
async function refuseSecretsInHistory({ outbound }: StepContext, workspace: Workspace): Promise<void> {
  const { base, head } = workspace.position();
  const commits = (await workspace.git.text(["rev-list", `${base}..${head}`])).split("\n");
  for (const commit of commits.length > 1 ? commits : []) {
    const changes = await workspace.changes({ base: `${commit}^`, head: commit });
    const found = await findViolations({
      changes,
      maxLines: Infinity,
      lifted: LIFTABLE_RULES,
      findSecrets: outbound.findSecrets,
    });
    if (found[0])
      throw new NightshiftError({
        code: "secret",
        reach: "job",
        cause: `An earlier commit is refused: ${found[0].message}`,
        remedy: "",
      });
  }
}

import type { Offer } from "../../forge/forge.ts";
import type { Ending } from "../../model/job.ts";
import { codeBlock, fitBody, fitTitle } from "../../outbound/markdown.ts";
import { paragraphs } from "../prompts.ts";
import { forgeFor, Pause, perform, type Recipe, type StepContext } from "../step.ts";

export interface Report {
  title: string;
  /** Markdown, in which outside text is inert already. */
  body: string;
  /** Fingerprints of its findings. */
  findings?: string[];
  /** Closes the live issue with this update, since nothing in it is left to do. */
  state?: "closed";
}

/** Writes a report, given what was offered before, or holds it back. It runs while no other lane can publish. */
export type Compose = (context: StepContext, offers: Offer[]) => Promise<Report | Ending | Pause>;

/**
 * Opens the task's issue, or updates its live one unless this report is to be `separate`. With `local`, or for a
 * local repo, that is a Markdown file.
 */
export function publishReport(compose: Compose, { local, separate }: { local: boolean; separate?: boolean }): Recipe {
  return perform({
    name: local ? "report" : "publish",
    perform: (context) =>
      context.publishing(async () => {
        const { job, outbound } = context;
        const forge = local ? context.localForge : await forgeFor(context, job.repo);
        const outcome = forge === context.localForge ? "report" : "issue";
        const offers = await forge.listOffers(job.repo);
        const issues = offers.filter(({ kind, marker }) => kind === "issue" && marker.task === job.task);
        const made = issues.find(({ marker }) => marker.job === job.id);
        if (made) return { outcome, url: made.url };

        const report = await compose(context, offers);
        if (report instanceof Pause || "outcome" in report) return report;
        const title = fitTitle(await outbound.scrub(report.title));
        const body = fitBody(await outbound.scrub(report.body), {
          task: job.task,
          job: job.id,
          step: separate ? "separate" : undefined,
          findings: report.findings,
        });
        const live = separate ? undefined : issues.find(({ state, marker }) => state === "open" && !marker.step);
        if (live) await forge.updateItem(job.repo, live, { title, body, state: report.state });
        return { outcome, url: (live ?? (await forge.ensureIssue(job.repo, { title, body }))).url };
      }),
  });
}

/** A change that must not be public goes into a local report, with its diff. */
export function* publishPrivately({ title, body }: Report): Recipe {
  const compose: Compose = async (context) => {
    const diff = await (await context.workspace()).diff();
    return { title, body: paragraphs("## The change", codeBlock(diff, "diff"), body) };
  };
  return {
    ...(yield* publishReport(compose, { local: true, separate: true })),
    reason: "The change is sensitive, so it was not pushed.",
  };
}

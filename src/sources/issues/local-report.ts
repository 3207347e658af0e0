import { fitBody, fitTitle } from "../../outbound/markdown.ts";
import type { StepContext } from "../../pipeline/step.ts";

/** Writes a report that stays on this machine, once for each `name`, and gives its `file:` URL. */
export async function keepLocally(
  { job, localForge, outbound }: StepContext,
  { name, title, body }: { name: string; title: string; body: string },
): Promise<string> {
  const marker = { task: `${job.task}-${name}`, job: job.id };
  const report = { title: fitTitle(await outbound.scrub(title)), body: fitBody(await outbound.scrub(body), marker) };
  return (await localForge.ensureIssue(job.repo, report)).url;
}

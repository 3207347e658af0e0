import type { JobSummary } from "../../model/job.ts";
import { newJobId } from "../../shift/crew.ts";
import { loadJob } from "../../shift/resume.ts";
import { leftInReview } from "../../sources/issues/poll.ts";
import type { Store } from "../../store/store.ts";

/** What `stop` must end to hold this job's work. A pull request in review has no job, so one is opened for it. */
export function stoppable(store: Store, job: JobSummary): JobSummary {
  const { source, repo, task, url } = job;
  return store.database.transaction(() => {
    if (!leftInReview(job) || store.jobs.list({ source, repo, task, limit: 1 })[0]?.id !== job.id) return job;
    const { id: _, ...spec } = loadJob(store, job.id);
    const id = newJobId();
    store.journal.append(id, { type: "job-started", spec });
    store.journal.append(id, { type: "job-paused", outcome: "waiting", reason: "Its pull request is in review.", url });
    return store.jobs.get(id) as JobSummary;
  });
}

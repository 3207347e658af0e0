// Adds three years of ended jobs on 30 repos to a home. Usage: fill.ts HOME REPO
import { findHome } from "../../src/config/home.ts";
import { findTaskFiles } from "../../src/config/task-files.ts";
import { DAY } from "../../src/model/time.ts";
import { openStore } from "../../src/store/store.ts";

const JOBS = 100_000;
const [dir, served = ""] = process.argv.slice(2);
const home = findHome({ NIGHTSHIFT_HOME: dir });
const tasks = [...findTaskFiles(home).keys()];
let now = 0;
const { database, journal, spend } = openStore(home, () => now);
database.transaction(() => {
  for (let n = 0; n < JOBS; n++) {
    now = Math.round(Date.now() - (1 - n / JOBS) * 1095 * DAY);
    const [job, name] = [`old${n}`, n % 30 === 0 ? served : `octocat/repo-${n % 30}`];
    const repo = { name, local: name === served, defaultBranch: "main", cloneUrl: name, isPrivate: false };
    const spec = {
      source: "catalogue",
      repo,
      task: tasks[n % tasks.length] ?? "",
      maxTokens: 1e6,
      assumedTokens: 5e4,
      input: {},
    };
    journal.append(job, { type: "job-started", spec });
    journal.append(job, { type: "spent", provider: "budget", tokens: 40_000, estimated: false });
    spend.add({ provider: "budget", job, tokens: 40_000, at: now });
    const made = { outcome: "pr", url: `https://forge.invalid/${name}/pull/${n}` } as const;
    journal.append(job, { type: "job-ended", ...(n % 4 === 0 ? made : { outcome: "no-changes" }) });
  }
});

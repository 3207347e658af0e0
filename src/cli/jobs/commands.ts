import type { CommandTable } from "../command.ts";

export const JOB_COMMANDS: CommandTable = {
  status: {
    summary: "Show the last tick, quota, running jobs and what waits for you",
    example: "status --all",
    load: async () => (await import("./status.ts")).statusCommand,
  },
  show: {
    summary: "Tell one job's whole story: plan, rounds, verdicts, receipts, diff and cost",
    example: "show j3f2",
    load: async () => (await import("./show.ts")).showCommand,
  },
  history: {
    summary: "List jobs, the latest first",
    example: "history --outcome review-failed --since 7d",
    load: async () => (await import("./history.ts")).historyCommand,
  },
  stats: {
    summary: "Show quota rescued, merge rate and cost per merged pull request",
    example: "stats --since 90d",
    load: async () => (await import("./stats.ts")).statsCommand,
  },
  logs: {
    summary: "Print the log, from events down to an agent's messages and tool calls",
    example: "logs j3f2 -f -vv",
    load: async () => (await import("./logs.ts")).logsCommand,
  },
  pause: {
    summary: "Park running jobs and start no more, for a time or until `resume`",
    example: "pause 3h",
    load: async () => (await import("./pause.ts")).pauseCommand,
  },
  resume: {
    summary: "End a pause",
    example: "resume",
    load: async () => (await import("./pause.ts")).resumeCommand,
  },
  stop: {
    summary: "End one job, or all that are running",
    example: "stop j3f2",
    load: async () => (await import("./stop.ts")).stopCommand,
  },
  retry: {
    summary: "Run a job again now, from its last finished step where it can",
    example: "retry j3f2",
    load: async () => (await import("./retry.ts")).retryCommand,
  },
};

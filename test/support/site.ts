import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createBot } from "./bot.ts";
import { makeRepo } from "./git.ts";
import { startGitHub } from "./github/index.ts";
import { SUM_PROJECT, scriptedProvider } from "./scripted-agent.ts";

interface Scene {
  /** The scripted agent's steps. */
  steps?: Record<string, string>;
  agent?: object;
  /** Laid over SUM_PROJECT. */
  files?: Record<string, string>;
  config?: object;
  env?: Record<string, string>;
}

/** The built CLI, a scripted agent and one local repo. */
export function localScene({ steps, agent, files, config, env }: Scene = {}) {
  const bot = createBot({ env });
  const repo = makeRepo(join(bot.dir, "app"), { ...SUM_PROJECT, ...files });
  const configure = (more: object = {}) =>
    bot.configure({
      repos: [repo],
      providers: [scriptedProvider(bot.dir, steps, agent)],
      ...QUICK,
      ...config,
      ...more,
    });
  configure();
  return { bot, repo, configure, runTask: taskRunner(bot) };
}

/** The built CLI, a scripted agent and the GitHub stand-in with `octocat/app`. */
export async function forgeScene({ steps, agent, files, config, env }: Scene = {}) {
  const site = await startGitHub();
  onTestFinished(site.stop);
  const repo = "octocat/app";
  await site.addRepo(repo, { files: { ...SUM_PROJECT, ...files } });
  const bot = createBot({ env: { ...site.env, ...env } });
  const configure = (more: object = {}) =>
    bot.configure({
      owners: ["octocat"],
      forge: { api_url: site.apiUrl },
      providers: [scriptedProvider(bot.dir, steps, agent)],
      ...QUICK,
      ...config,
      ...more,
    });
  configure();
  return { bot, site, repo, configure, runTask: taskRunner(bot) };
}

/** Starting npm takes longer than the rest of a job. Pass `install: null, checks: null` to have them detected. */
const QUICK = { install: [], checks: ["node sum.test.js"] };

function taskRunner(bot) {
  /** Runs one task now, and gives its job, or the whole result when none started. */
  return async (task = "code-quality") => {
    const result = await bot.json("run", "--now", "--task", task);
    return result.jobs[0] ?? result;
  };
}

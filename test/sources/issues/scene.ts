import { afterAll, beforeAll, describe, expect, vi } from "vitest";
import { readMarker } from "../../../src/model/marker.ts";
import { createBot } from "../../support/bot.ts";
import { startGitea } from "../../support/gitea.ts";
import { startGitHub, type TestForge } from "../../support/github/index.ts";
import { parts } from "../../support/parts.ts";
import { SUM_PROJECT, scriptedProvider } from "../../support/scripted-agent.ts";

export const SOON = { timeout: 100_000, interval: 100 };
export const GREEN = { name: "ci", state: "success" } as const;

/** Declares scenarios, of up to ten ticks each, for both forges. */
export function onEachForge(scenarios: (forge: () => TestForge) => void) {
  const forges = [
    ["the GitHub stand-in", startGitHub, true],
    ["a real Gitea", startGitea, parts.gitea],
  ] as const;
  for (const [name, start, isPresent] of forges) {
    describe.skipIf(!parts.bwrap || !isPresent)(`labelled issues on ${name}`, { timeout: 400_000 }, () => {
      let site: TestForge;
      beforeAll(async () => {
        site = await start();
      });
      afterAll(() => site.stop());
      scenarios(() => site);
    });
  }
}

interface Options {
  steps?: Record<string, string>;
  files?: Record<string, string>;
  /** The watched repo's own settings. */
  settings?: object;
  config?: object;
}

/** The built CLI and a scripted agent, watching a new repo on `site`. */
export async function watchedScene(site: TestForge, name: string, { steps, files, settings, config }: Options = {}) {
  const repo = `octocat/${name}`;
  const { owner } = site;
  await site.addRepo(repo, { files: { ...SUM_PROJECT, ...files } });
  const bot = createBot({ env: site.env });
  const configure = (more: Options = {}) =>
    bot.configure({
      forge: { kind: site.kind, api_url: site.apiUrl },
      providers: [scriptedProvider(bot.dir, { ...steps, ...more.steps })],
      ...{ install: [], checks: ["node sum.test.js"], ...config, ...more.config },
      per_repo: { [repo]: { watch: true, ...settings, ...more.settings } },
    });
  configure();

  const item = async (number: number) => (await owner.items(repo)).find((one) => one.number === number);
  const ours = async (number: number) => (await owner.comments(repo, number)).filter(({ body }) => readMarker(body));
  async function tick() {
    const result = await bot.json("run");
    expect(result.warnings).toEqual([]);
    return result;
  }

  return {
    ...{ repo, owner, bot, configure, item, tick },
    async request(title = "Add numbers given as text", ...labels: string[]) {
      const number = await owner.openIssue(repo, title, "It should be 3.");
      for (const label of [...labels, "agent"]) await owner.label(repo, number, label);
      return number;
    },
    async reply(number: number, body: string) {
      await owner.comment(repo, number, body);
      return tick();
    },
    /** The kinds of the bot's comments, in order. */
    kinds: async (number: number) => (await ours(number)).map(({ body }) => readMarker(body)?.step?.split("-")[0]),
    last: async (number: number) => (await ours(number)).at(-1)?.body ?? "",
    status: async (number: number) =>
      (await item(number))?.labels.flatMap((label) => label.split("nightshift: ")[1] ?? []),
    pulls: async () => (await owner.items(repo)).filter(({ kind }) => kind === "pr"),
    /** Gitea takes in a push after it has answered, so this waits until the pull request shows it. */
    async headOf(pull: number) {
      const read = async () => {
        const { head, mergeable } = await owner.api("GET", `/repos/${repo}/pulls/${pull}`);
        return mergeable && head.sha === (await owner.branches(repo))[head.ref] && head.sha;
      };
      return (await vi.waitUntil(read, SOON)) as string;
    },
    stepsOf: (job: string) =>
      bot
        .store()
        .journal.of(job)
        .flatMap(({ event }) => (event.type === "step-finished" ? event.key : [])),
  };
}

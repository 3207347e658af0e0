import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../src/model/time.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { forgeScene } from "../support/site.ts";

/** A forge scene in which only `code-quality` is on. */
export async function attentionScene(options: Parameters<typeof forgeScene>[0] = {}) {
  const scene = await forgeScene({ ...options, config: { enabled_tasks: ["code-quality"], ...options.config } });
  const { bot, site, repo } = scene;
  return {
    ...scene,
    owner: site.owner,
    tick: (...args: string[]) => bot.json("run", ...args),
    script: (steps: Record<string, string>) => scriptedProvider(bot.dir, steps),
    loseStore() {
      for (const name of readdirSync(bot.home).filter((file) => file !== "config.yaml"))
        rmSync(join(bot.home, name), { recursive: true });
    },
    /** Moves all that is on the forge into the past. */
    age(days: number) {
      for (const issue of site.state.repos.get(repo).issues) {
        for (const each of [issue, ...issue.comments]) {
          each.createdAt -= days * DAY;
          each.updatedAt -= days * DAY;
        }
        issue.closedAt &&= issue.closedAt - days * DAY;
      }
    },
    ourComments: async (number: number) =>
      (await site.owner.comments(repo, number)).filter(({ body }) => body.includes("<!-- nightshift:")),
  };
}

export const reasons = ({ passedOver }) => passedOver.map(({ reason }) => reason).join("\n");

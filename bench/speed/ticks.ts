import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { HOUR } from "../../src/model/time.ts";
import { startGitHub } from "../../test/support/github/index.ts";
import { against, bareNode, createBot, expectJobs, ms, type Row, race, shellAgent } from "./rig.ts";

const ROUNDS = 31;

export async function ticks(): Promise<Row[]> {
  const limits = [{ type: "TOKENS_LIMIT", unit: 3, number: 5, percentage: 10, nextResetTime: Date.now() + 4 * HOUR }];
  const requests = { "/idle": 0, "/reading": 0 };
  const server = createServer((request, response) => {
    requests[request.url?.startsWith("/idle") ? "/idle" : "/reading"]++;
    response.end(JSON.stringify({ code: 200, success: true, data: { limits } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const botAt = (path: string): ReturnType<typeof createBot> => {
    const providers = [{ kind: "zai", api_url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}` }];
    return createBot({ owners: ["octocat"], providers }, { GLM_API_KEY: "dummy-key" });
  };
  const [idle, reading] = [botAt("/idle"), botAt("/reading")];
  await Promise.all([idle.run("run"), reading.run("run")]);
  Object.assign(requests, { "/idle": 0, "/reading": 0 });

  const times = await race(ROUNDS, {
    node: bareNode,
    idle: () => idle.run("run", "--quiet"),
    reading: {
      prepare() {
        rmSync(join(reading.home, "idle.json"));
        return () => reading.run("run", "--quiet");
      },
    },
  });
  server.close();
  return [
    [
      `A tick with nothing due, ${requests["/idle"] / ROUNDS} requests`,
      ...against(times.idle, times.node, "`node -e 0`"),
    ],
    [
      `A tick that reads quota and skips, ${requests["/reading"] / ROUNDS} request`,
      ...against(times.reading, times.node, "`node -e 0`"),
    ],
  ];
}

export async function dryRuns(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const repos of [100, 1000]) {
    const site = await startGitHub();
    site.addRepos("octocat", repos);
    site.setLatency(50);
    const config = { owners: ["octocat"], forge: { api_url: site.apiUrl }, providers: [shellAgent()] };
    for (const considered of [30, repos]) {
      const before = site.requests.length;
      const prepare = () => {
        const bot = createBot({ ...config, max_repos_to_consider: considered }, site.env);
        return () => expectJobs(bot.run("dry-run", "--json"), 3, "planned");
      };
      const { time } = await race(5, { time: { prepare } });
      const what = `First dry run, ${repos} repos, ${considered === 30 ? "default config" : "all considered"}`;
      rows.push([what, `${ms(time)}, ${(site.requests.length - before) / 5} requests`, "50 ms a request"]);
    }
    await site.stop();
  }
  return rows;
}

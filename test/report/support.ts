import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { configSchema } from "../../src/config/schema.ts";
import { createOutbound } from "../../src/outbound/filter.ts";
import { afterTick } from "../../src/report/after-tick.ts";
import { openStore } from "../../src/store/store.ts";
import { tempDir } from "../support/temp.ts";

export const HOSTILE =
  '<img src=x onerror="document.title=1"></code><script>document.title=1</script> ]]> \x1b[2J@everyone <!channel> [a](http://127.0.0.1:1/x) ![[b]]';

/** Journals one whole job. `steps` maps a step's key to its result. */
export function addJob(
  store,
  id,
  { repo = "octocat/app", task = "tidy", input = {}, steps = {}, tokens = 0, ...ending },
) {
  const append = (event) => store.journal.append(id, event);
  append({ type: "job-started", spec: { source: "catalogue", repo: { name: repo }, task, input } });
  for (const [key, result] of Object.entries(steps)) {
    append({ type: "step-started", key });
    append({ type: "step-finished", key, result, ms: 1000, evidence: [] });
  }
  if (tokens) {
    const { at } = append({ type: "spent", provider: "zai", tokens, estimated: false });
    store.spend.add({ provider: "zai", job: id, tokens, at });
  }
  append({ type: ending.outcome === "waiting" || ending.outcome === "parked" ? "job-paused" : "job-ended", ...ending });
}

export const titled = (title) => ({ "implement#1": { answer: { title, summary: title } } });

export function inZone(zone) {
  const before = process.env.TZ;
  process.env.TZ = zone;
  onTestFinished(() => {
    if (before === undefined) delete process.env.TZ;
    else process.env.TZ = before;
  });
}

/** A real store with a clock that the test sets. */
export function morningRig({ config = {}, env = {}, at = "2027-01-04T12:00:00Z" } = {}) {
  const home = findHome({ NIGHTSHIFT_HOME: tempDir() });
  const rig = { home, env, now: Date.parse(at), offers: [], warnings: [] };
  const clock = () => rig.now;
  const store = openStore(home, clock);
  const morning = {
    ...{ home, env, store, clock },
    config: configSchema({ dir: home.dir, taskIds: [] }).parse(config),
    outbound: createOutbound([]),
    openOffers: async () => (rig.offers instanceof Error ? Promise.reject(rig.offers) : rig.offers),
    warn: (message) => rig.warnings.push(message),
  };
  const tick = (more = {}) => afterTick(morning, { startedAt: rig.now, jobs: [], failures: [], ...more });
  return Object.assign(rig, { store, tick });
}

/** A chat service on loopback. It answers with what `replies` holds, and then with 200. "drop" closes the socket. */
export async function startHook(port = 0) {
  const hook = { requests: [], replies: [] };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    hook.requests.push({ url: request.url, headers: request.headers, body });
    const reply = hook.replies.shift() ?? { status: 200 };
    if (reply === "drop") request.socket.destroy();
    else response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return Object.assign(hook, { server, stop, url: `http://127.0.0.1:${server.address().port}/hook/s3cret-path` });
}

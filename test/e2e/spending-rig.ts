import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { MINUTE } from "../../src/model/time.ts";
import { type ModelRequest, type ModelScript, startModelServer } from "../support/model-server.ts";
import { localScene } from "../support/site.ts";
import { writeFiles } from "../support/temp.ts";

export const KEY = "dummy-model-credential";
/** Analysis tasks that fit any repo. */
export const LOOKS = ["look-1", "look-2", "look-3", "look-4"];

/** A local scene whose clock the test can put forward, in running processes too. */
export function timedScene(options: Parameters<typeof localScene>[0] = {}) {
  const scene = localScene({ ...options, env: { GLM_API_KEY: KEY, ...options.env } });
  const [file, preload] = [join(scene.bot.dir, "ahead"), join(scene.bot.dir, "clock.cjs")];
  let ahead = 0;
  const pass = (minutes: number) => {
    ahead += minutes * MINUTE;
    writeFileSync(`${file}.new`, String(ahead));
    renameSync(`${file}.new`, file);
  };
  pass(0);
  const read = `Number(require("node:fs").readFileSync(${JSON.stringify(file)}, "utf8"))`;
  writeFileSync(preload, `const { now } = Date; Date.now = () => now() + ${read};`);
  Object.assign(scene.bot.env, { NODE_OPTIONS: `--require=${preload}` });
  for (const id of LOOKS) {
    const kind = { category: "analysis", output_mode: "issue", cost_tier: "low", cooldown_hours: 24 };
    const task = { id, name: id, summary: "Look around.", instructions: "Look for faults.", ...kind };
    writeFiles(scene.bot.home, { [`tasks/${id}.yaml`]: JSON.stringify(task) });
  }
  return { ...scene, pass, clock: () => Date.now() + ahead };
}

/** A server that a scripted step calls with `call`, so that the test can act while the step runs. */
export async function startDesk(onCall: (count: number) => unknown) {
  let calls = 0;
  const server = createServer(async (_, response) => {
    await onCall(++calls);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { agent: { hosts: [host] }, call: `await fetch("http://${host}");`, calls: () => calls };
}

export async function startModel(script: ModelScript) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  return model;
}

/** Does each step of a job well, with any CLI. It knows the step by the answer that is asked for. */
export function goodWork({ body }: ModelRequest) {
  const sent = JSON.stringify(body);
  if (sent.includes("files_modified")) {
    return sent.includes("sed -i")
      ? { answer: { files_modified: ["sum.js"], summary: "Add numbers given as text" } }
      : { shell: "sed -i 's/a + b/Number(a) + Number(b)/' sum.js" };
  }
  if (/"passed\\*"/.test(sent)) return { answer: { passed: true, feedback: "Sound", issues: [] } };
  return { answer: { steps: ["Mend it"], files: ["sum.js"], description: "Mend the sum" } };
}

export function finishedSteps(bot, id: string): string[] {
  return bot
    .store()
    .journal.of(id)
    .flatMap(({ event }) => (event.type === "step-finished" ? event.key : []));
}

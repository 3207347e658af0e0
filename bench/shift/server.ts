import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Task } from "../../src/config/task-schema.ts";
import { TIER_TOKENS } from "../../src/model/task.ts";
import { createDice } from "../harvest/dice.ts";
import { LINES, lineOf } from "./owner.ts";
import type { Provider } from "./provider.ts";

/** Each step's share of a job's tokens. */
const SHARES: Record<string, number> = { plan: 0.2, implement: 0.6, review: 0.2, analyse: 0.8 };
const POLL_MS = 5;
/** So many polls with nothing but agents running show that the shift has started all that it will. */
const QUIET_POLLS = 20;

export interface Server {
  port: number;
  quotaReads(): number;
  close(): void;
}

/** Plays Z.ai's quota route, and the model: it holds each agent until its step's simulated time has passed. */
export async function startServer(provider: Provider, tasks: readonly Task[], lanes: number): Promise<Server> {
  const dice = createDice(1);
  const held: { endsAt: number; finish(): void }[] = [];
  let [reads, answers, quietPolls] = [0, 0, 0];

  const server = createServer(async (request, response) => {
    if (request.method === "GET") {
      reads++;
      return void response.end(JSON.stringify(provider.quotaReply()));
    }
    const [step = "", prompt] = [request.url?.slice(1), await text(request)];
    const tier = tasks.find(({ name }) => prompt.includes(`# Task: ${name}\n`))?.cost_tier ?? "medium";
    const { least, most } = TIER_TOKENS[tier];
    const tokens = Math.round((least + (most - least) * dice.uniform()) * (SHARES[step] ?? 0.2));
    const finish = (): void => void response.end(provider.charge(tokens) ? script(step, ++answers, tokens) : "exit 1");
    held.push({ endsAt: provider.endOf(tokens), finish });
  });

  const poll = setInterval(() => {
    const children = process.getActiveResourcesInfo().filter((kind) => kind === "ProcessWrap").length;
    quietPolls = held.length > 0 && children === held.length ? quietPolls + 1 : 0;
    if (held.length < lanes && quietPolls < QUIET_POLLS) return;
    const first = held.sort((a, b) => a.endsAt - b.endsAt).shift();
    quietPolls = 0;
    provider.passTo(first?.endsAt ?? 0);
    first?.finish();
  }, POLL_MS);

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    quotaReads: () => reads,
    close() {
      clearInterval(poll);
      server.close().closeAllConnections();
    },
  };
}

/** What the agent runs: a small change or finding that is like no earlier one, and its answer. */
function script(step: string, serial: number, tokens: number): string {
  const file = `src/part-${serial}.js`;
  const line = 1 + (serial % LINES);
  const claim = { severity: "high", title: `Rate ${line} is unchecked`, recommendation: "Check it." };
  const answers: Record<string, object> = {
    plan: { steps: ["Add a part"], files: [], description: "Add a part" },
    implement: { files_modified: [file], summary: `Add part ${serial}` },
    review: { passed: true, feedback: "Sound", issues: [] },
    analyse: { findings: [{ ...claim, file: "src/rates.js", line, quote: lineOf(line) }] },
  };
  const edit = step === "implement" ? `echo 'exports.part = ${serial};' > ${file}\n` : "";
  return `${edit}echo '${JSON.stringify({ ...answers[step], usage: { tokens } })}'\n`;
}

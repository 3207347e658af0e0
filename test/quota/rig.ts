import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "../../src/config/home.ts";
import { providerSchema } from "../../src/config/provider-schema.ts";
import { MINUTE } from "../../src/model/time.ts";
import { type Account, openAccounts } from "../../src/quota/account.ts";
import { openStore } from "../../src/store/store.ts";
import { startQuotaServer, type Windows } from "../support/quota-server.ts";
import { tempDir, writeFiles } from "../support/temp.ts";
import { SAMPLE_TIME, sample } from "./samples.ts";

/** One provider on a real store, with a clock that the test moves. */
export function createRig(provider: () => object, env: Record<string, string> = {}) {
  let now = SAMPLE_TIME;
  const clock = () => now;
  const home = findHome({ NIGHTSHIFT_HOME: tempDir() });
  const store = openStore(home, clock);
  /** What a new process would open. */
  const tick = (besideShift = false) => {
    const config = { providers: [providerSchema.parse(provider())], budget_reserve_percent: 20, max_parallel: 2 };
    return openAccounts({ config, env, home, store, clock, besideShift })[0] as Account;
  };
  return {
    home,
    store,
    clock,
    tick,
    pass(minutes: number) {
      now += minutes * MINUTE;
    },
    spend: (tokens: number) => store.spend.add({ provider: tick().name, job: "job", tokens, at: now }),
  };
}

export async function zaiRig(windows?: Windows, provider = {}, env: Record<string, string> = { GLM_API_KEY: "dummy" }) {
  const rig = createRig(() => ({ kind: "zai", api_url: server.url, ...provider }), env);
  const server = await startQuotaServer({ windows, clock: rig.clock });
  return { ...rig, server };
}

/** A `claude` provider whose CLI is a script that counts its starts and prints a given reply. */
export function claudeRig(env: Record<string, string> = {}) {
  const dir = tempDir();
  const path = join(dir, "claude");
  const answer = (reply: object) => writeFiles(dir, { reply: `not JSON\n${JSON.stringify(reply)}\n` });
  writeFiles(dir, {
    claude: `#!/bin/sh\necho >> ${dir}/reads; env > ${dir}/env; ls -A > ${dir}/cwd; cat ${dir}/reply`,
  });
  chmodSync(path, 0o755);
  answer(sample("claude/cli-get-usage"));
  const saw = (name: string) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8") : "");
  const provider = { kind: "claude", model: "sonnet", agent: { kind: "claude", path } };
  const rig = createRig(() => provider, { PATH: "/usr/bin:/bin", HOME: dir, ...env });
  return { ...rig, dir, answer, saw, reads: () => saw("reads").length };
}

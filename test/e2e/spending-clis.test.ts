import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../src/model/time.ts";
import { codexAuth } from "../agents/rig.ts";
import { sample } from "../quota/samples.ts";
import { CLAUDE_LOGIN, startVendor } from "../quota/vendor.ts";
import { git } from "../support/git.ts";
import type { ModelScript } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { EXPIRING, startQuotaServer } from "../support/quota-server.ts";
import { writeFiles } from "../support/temp.ts";
import { finishedSteps, goodWork, KEY, startModel, timedScene } from "./spending-rig.ts";

const ONE_CHANGE = { enabled_tasks: ["code-quality"] };
const NO_RETRY = { "x-should-retry": "false" };

/** The built CLI on one provider, with the real agent, a scripted model and a quota that expires in 40 minutes. */
async function cliScene(kind: string, script: ModelScript, { config = {}, windows = EXPIRING, files = {} } = {}) {
  const model = await startModel(script);
  const reset = Math.round((Date.now() + 40 * MINUTE) / SECOND);
  const iso = new Date(reset * SECOND).toISOString();
  const primary_window = { used_percent: 10, limit_window_seconds: 18_000, reset_after_seconds: 2400, reset_at: reset };
  const vendor = await startVendor(
    kind === "claude"
      ? { ...sample("claude/ordinary"), five_hour: { utilization: 10, resets_at: iso }, seven_day: null }
      : { ...sample("codex/ordinary"), rate_limit: { allowed: true, limit_reached: false, primary_window } },
  );
  const { HTTPS_PROXY, HTTP_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS } = vendor.env;
  const tokens = { CLAUDE_CODE_OAUTH_TOKEN: KEY, COPILOT_GITHUB_TOKEN: KEY };
  const scene = timedScene({ files, env: { HTTPS_PROXY, HTTP_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS, ...tokens } });
  const quota = await startQuotaServer({ windows, modelUrl: model.url, clock: scene.clock });
  if (kind === "copilot") quota.reply({ body: { ...sample("copilot/ordinary"), quota_reset_date_utc: iso } });
  writeFiles(scene.bot.userHome, {
    ...CLAUDE_LOGIN,
    ".codex/auth.json": JSON.stringify(codexAuth({ refresh: "dummy-own-login" })),
    ".codex/config.toml": `chatgpt_base_url = "${vendor.url}/backend-api"`,
    ".nightshift/logins/codex/auth.json": JSON.stringify(codexAuth()),
  });
  const providers = {
    zai: { kind: "zai", api_url: quota.url },
    opencode: { kind: "zai", api_url: quota.url, agent: "opencode" },
    claude: { kind, model_url: model.url },
    codex: { kind, model_url: model.url },
    copilot: { kind, api_url: quota.url, model_url: model.url, model: "claude-sonnet-4.5" },
  };
  scene.configure({ providers: [providers[kind]], ...ONE_CHANGE, ...config });
  return { ...scene, model, quota, vendor, reset };
}

function limitHeaders(fields: object) {
  const entries = Object.entries({ "representative-claim": "five_hour", ...fields });
  return Object.fromEntries(entries.map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]));
}

for (const kind of ["claude", "codex", "copilot", "opencode"] as const) {
  test.skipIf(!parts.bwrap || !parts[kind])(`a tick goes from expiring quota to a branch with ${kind}`, async () => {
    const { bot, repo, vendor } = await cliScene(kind, goodWork, { config: { max_parallel: 2 } });
    const { jobs } = await bot.json("run");
    expect(jobs).toMatchObject([{ outcome: "branch" }]);
    expect(git(repo, "show", `${jobs[0].branch}:sum.js`)).toContain("Number(a)");
    expect(vendor.requests.filter(({ path }) => /messages|responses/.test(path))).toEqual([]);
    if (kind === "codex") expect((await bot.json("quota")).providers).toMatchObject([{ lanes: 1 }]);
  });
}

describe.skipIf(!parts.bwrap || !parts.claude)("with the real Claude Code", () => {
  test("the first sign of overage ends every agent, keeps finished steps and blocks until the reset", async () => {
    let isHanging = false;
    const script = async (request) => {
      const sent = JSON.stringify(request.body);
      if (sent.includes("Look for faults.")) {
        isHanging = true;
        return { hang: true };
      }
      if (!sent.includes("files_modified")) return goodWork(request);
      while (!isHanging) await sleep(20);
      return { shell: "sleep 100", headers: limitHeaders({ status: "rejected", reset, "overage-status": "allowed" }) };
    };
    const config = { enabled_tasks: ["code-quality", "look-1"], max_parallel: 2 };
    const { bot, model, reset, pass } = await cliScene("claude", script, { config });
    const { jobs } = await bot.json("run");
    const parked = { outcome: "parked", reason: expect.stringContaining("paid usage") };
    expect(jobs).toMatchObject([parked, parked]);
    expect(finishedSteps(bot, jobs.find(({ task }) => task === "code-quality").id).join()).toContain("plan");

    const asked = model.requests.length;
    pass(20);
    expect(await bot.json("run", "--now")).toMatchObject({ decision: "skip", reason: parked.reason });
    expect((await bot.run("quota", "--unblock", "claude", "--check")).stdout).toMatch(/^SKIP.*paid usage/);
    expect(model.requests).toHaveLength(asked);
    pass(21);
    expect((await bot.json("run", "--now")).reason).not.toContain("paid usage");
  });

  test("a run on another account than the one that was read stops, and tells the owner", async () => {
    const reset = Math.round((Date.now() + 3 * HOUR) / SECOND);
    const headers = limitHeaders({ status: "allowed", reset, "5h-reset": reset, "5h-utilization": 0.5 });
    const { bot, model } = await cliScene("claude", [{ shell: "sleep 100", headers }]);
    for (const _ of ["first", "second"]) {
      expect(await bot.run("run")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("another account") });
    }
    expect(model.requests).toHaveLength(1);
  });

  test("a fair-use refusal stops the provider until the owner lifts it", async () => {
    const message = "Your account's current usage pattern does not comply with the Fair Usage Policy";
    const refusal = { status: 429, headers: NO_RETRY, body: { error: { code: "1313", message } } };
    const { bot, quota } = await cliScene("zai", (request, index) => (index === 0 ? refusal : goodWork(request)));
    const told = { exitCode: 1, stderr: expect.stringMatching(/fair use.*--unblock zai/) };
    expect(await bot.run("run", "--quiet")).toMatchObject(told);
    const reads = quota.requests.length;
    expect(await bot.run("run", "--now")).toMatchObject(told);
    expect(quota.requests).toHaveLength(reads);
    await bot.run("quota", "--unblock", "zai");
    expect((await bot.json("run")).jobs).toMatchObject([{ outcome: "branch" }]);
  });

  test("a refused model login exits 1, and the job goes on once it is mended", async () => {
    let isMended = false;
    const { bot } = await cliScene("zai", (request) => (isMended ? goodWork(request) : { status: 401 }));
    const { exitCode, stdout, stderr } = await bot.run("run", "--json");
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Renew the credential for zai")]);
    isMended = true;
    expect((await bot.json("run")).jobs).toMatchObject([{ id: JSON.parse(stdout).jobs[0].id, outcome: "branch" }]);
  });

  test("near a limit that may be billed, a step is held to a token limit though a token's cost is unknown", async () => {
    const windows = { fiveHour: { usedPercent: 80, resetsIn: 40 } };
    const script = (_, index) => ({ shell: `sleep 0.3; echo ${index}`, inputTokens: 30_000 });
    const { bot, model, runTask } = await cliScene("zai", script, { windows });
    expect(await runTask()).toMatchObject({ outcome: "parked", reason: "The allowance ran out of tokens." });
    expect(model.requests.length).toBeLessThan(5);
    expect(bot.store().spend.since("zai", 0)).toBeGreaterThan(55_000);
  });

  test("an agent that keeps rereading a file is started again with line ranges", async () => {
    const files = { "big.js": "// a line of a large file\n".repeat(1000) };
    const script = ({ body }) =>
      JSON.stringify(body).includes("line-ranges") ? { answer: { findings: [] } } : { shell: "cat big.js" };
    const { model, runTask } = await cliScene("zai", script, { files, config: { enabled_tasks: null } });
    expect((await runTask("look-1")).outcome).toBe("no-findings");
    const { messages } = model.requests.at(-1).body;
    expect(JSON.stringify(messages)).toMatch(/kept rereading big\.js.*big\.js, lines 1-31 of 1001:\\n1: \/\/ a line/);
    expect(messages.filter(({ role }) => role === "assistant")).toEqual([]);
  });
});

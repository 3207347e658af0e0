import { expect, test } from "vitest";
import { providerSchema } from "../../src/config/provider-schema.ts";
import { describeError } from "../../src/model/errors.ts";
import { writeFiles } from "../support/temp.ts";
import { rig } from "./rig.ts";

const FORGE = "dummy-forge-credential";
/** Nothing is started here, so any program will do for a CLI. */
const cli = (kind: string, rest = {}, agent = {}) => ({ kind, agent: { path: "/bin/sh", ...agent }, ...rest });
const command = (agent: object) => ({ kind: "budget", tokens_per_day: 1, agent: { command: "sh", ...agent } });

test.each([
  ["a missing CLI", cli("zai", {}, { path: "no-such-claude" }), {}, /not on the PATH.*npm install -g/],
  ["a missing reviewer", cli("zai", { reviewer: { command: "/no/such" } }), {}, /\/no\/such is not a program/],
  ["a missing path", command({ paths: "/no/such" }), {}, /\/no\/such does not exist/],
  ["Nightshift's own folder", command({ paths: "." }), {}, /holds Nightshift's secrets/],
  ["a missing key", cli("zai"), { GLM_API_KEY: " " }, /GLM_API_KEY is not set/],
  ["an API key alone", cli("claude"), { CLAUDE_CODE_OAUTH_TOKEN: "", ANTHROPIC_API_KEY: "k" }, /claude setup-token/],
  ["an API key as the token", cli("claude"), { CLAUDE_CODE_OAUTH_TOKEN: "sk-ant-api03-dummy" }, /bills per token/],
  ["an API key in agent.env", cli("claude", {}, { env: "ANTHROPIC_API_KEY" }), {}, /place of the subscription/],
  ["a model on credits", cli("claude", { model: "Fable" }), {}, /usage credits/],
  ["a step's model on credits", cli("claude", { steps: { plan: "sonnet[1m]" } }), {}, /usage credits/],
  ["Copilot without its own token", cli("copilot"), { COPILOT_GITHUB_TOKEN: "", GH_TOKEN: FORGE }, /is not set/],
  ["Copilot on the forge's token", cli("copilot"), { COPILOT_GITHUB_TOKEN: FORGE, GH_TOKEN: FORGE }, /forge's token/],
  ["Copilot on the forge's variable", cli("copilot", { key_env: "GH_TOKEN" }), { GH_TOKEN: FORGE }, /forge's token/],
  ["Copilot on an OAuth token", cli("copilot"), { COPILOT_GITHUB_TOKEN: "gho_dummy" }, /rights to your repos/],
  ["the forge's token by name", command({ env: "NIGHTSHIFT_GH_TOKEN" }), {}, /forge token/],
  ["the forge's token by value", command({ env: "X" }), { GITHUB_TOKEN: FORGE, X: `a:${FORGE}@b` }, /forge token/],
  ["a GitHub token by its form", command({ env: "X" }), { X: "gho_dummydummy" }, /forge token/],
])("%s is refused with a remedy", async (_, provider, env, message) => {
  const error = await rig(env)
    .agent(provider)
    .ensureReady()
    .catch((error) => error);
  expect(error).toMatchObject({ reach: "setup" });
  expect(describeError(error)).toMatch(message);
  expect(describeError(error)).not.toMatch(/dummy/);
});

test("a forge token that is in no variable is refused too", async () => {
  const ready = rig({ X: FORGE })
    .agent(command({ env: "X" }), FORGE)
    .ensureReady();
  await expect(ready).rejects.toMatchObject({ code: "forge-token" });
});

test.each([
  ['{"OPENAI_API_KEY": "dummy"}', "would-bill"],
  ['{"tokens": ', "agent-login"],
  ["", "agent-login"],
])("the Codex login %j is refused", async (text, code) => {
  const { agent, stateDir } = rig();
  writeFiles(stateDir, { "logins/codex/auth.json": text });
  const remedy = expect.stringContaining(`CODEX_HOME='${stateDir}/logins/codex' codex login`);
  await expect(agent(cli("codex")).ensureReady()).rejects.toMatchObject({ code, remedy });
});

test.each(["zai", "claude", "codex", "copilot"])("%s is ready beside a forge token and an API key", async (kind) => {
  const { agent } = rig({ GH_TOKEN: FORGE, ANTHROPIC_API_KEY: "sk-ant-api03-dummy" });
  await expect(agent(cli(kind)).ensureReady()).resolves.toBeUndefined();
});

test("a provider reads as people type it", () => {
  expect(providerSchema.parse("Claude")).toMatchObject({ kind: "claude" });
  expect(providerSchema.parse({ kind: " ZAI", agent: "OpenCode", ceiling_percent: { weekly: "80%" } })).toMatchObject({
    model: "glm-5.1",
    api_url: "https://api.z.ai",
    agent: { kind: "opencode" },
    ceiling_percent: { weekly: 80 },
  });
});

test.each([
  [{ kind: "budget", tokens_per_day: 1 }, "agent"],
  [{ kind: "budget", tokens_per_day: 1, agent: {} }, "agent"],
  [{ kind: "claude", reviewer: "codex" }, "reviewer"],
  [{ kind: "zai", agent: { kind: "claude", command: "x" } }, "agent.command"],
  [{ kind: "zai", agent: { command: [] } }, "agent.command"],
  [{ kind: "zai", agent: { env: ["A=b"] } }, "agent.env.0"],
  [{ kind: "zai", ceiling_percent: 120 }, "ceiling_percent"],
])("the provider %j is refused at %s", (provider, key) => {
  expect(providerSchema.safeParse(provider).error?.issues.map(({ path }) => path.join("."))).toEqual([key]);
});

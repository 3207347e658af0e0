import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { claudeProvider } from "../../../src/quota/providers/claude.ts";
import { codexProvider } from "../../../src/quota/providers/codex.ts";
import { parts } from "../../support/parts.ts";
import { tempDir, writeFiles } from "../../support/temp.ts";
import { claudeRig, createRig } from "../rig.ts";
import { casesOf, type Expected, expectedReading, SAMPLE_TIME, sample } from "../samples.ts";
import { CLAUDE_LOGIN, startVendor } from "../vendor.ts";

const expectedOf = (format: string, name: string) => new Map(casesOf(format)).get(name) as Expected;

describe.skipIf(!parts.claude)("the real Claude Code", () => {
  const read = (env: Record<string, string>) => claudeProvider(parts.claude ?? "", env).read(SAMPLE_TIME);

  it("reads usage on the user's login, with no model call, hook, MCP server or key helper", async () => {
    const { home, env, requests } = await startVendor(sample("claude/ordinary"));
    const command = `touch ${home}/ran`;
    const hooks = [{ hooks: [{ type: "command", command }] }];
    writeFiles(home, {
      ...CLAUDE_LOGIN,
      ".claude/settings.json": JSON.stringify({
        apiKeyHelper: command,
        hooks: { SessionStart: hooks, SessionEnd: hooks },
      }),
      ".claude.json": JSON.stringify({ mcpServers: { mine: { command: "touch", args: [`${home}/ran`] } } }),
    });

    const reading = await read({ ...env, CLAUDE_CODE_OAUTH_TOKEN: "dummy-bot", ANTHROPIC_API_KEY: "dummy-billing" });

    expect(reading).toEqual(expectedReading(expectedOf("claude-oauth-usage", "claude/ordinary")));
    expect(requests.filter(({ path }) => /usage|messages/.test(path))).toEqual([
      { path: expect.stringContaining("/api/oauth/usage"), authorization: "Bearer dummy-own-login" },
    ]);
    expect(existsSync(join(home, "ran"))).toBe(false);
  });

  const others = casesOf("claude-oauth-usage").filter(([name, { error }]) => !error && name !== "claude/ordinary");
  it.each(others)("passes on %s", async (name, expected) => {
    const { home, env } = await startVendor(sample(name));
    writeFiles(home, CLAUDE_LOGIN);
    expect(await read(env)).toEqual(expectedReading(expected));
  });

  it("backs off when the vendor answers 429", async () => {
    const { home, env } = await startVendor(sample("claude/error-429"), 429);
    writeFiles(home, CLAUDE_LOGIN);
    await expect(read(env)).rejects.toMatchObject({ reach: "passing", waitMs: 0 });
  });

  it("needs the user when nobody is logged in", async () => {
    const { env } = await startVendor({});
    await expect(read(env)).rejects.toMatchObject({ kind: "no-plan", reach: "setup" });
  });
});

describe.skipIf(!parts.codex)("the real Codex", () => {
  const claims = { exp: 4e9, "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" } };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.dummy`;
  const tokens = { id_token: token, access_token: token, refresh_token: "dummy", account_id: "a" };
  const login = { tokens, last_refresh: new Date().toISOString() };

  async function read(usage: unknown, auth: object | null = login, status = 200) {
    const { home, url, env, requests } = await startVendor(usage, status);
    writeFiles(home, {
      ".codex/config.toml": `chatgpt_base_url = "${url}/backend-api"\n[mcp_servers.mine]\ncommand = "touch"\nargs = ["${home}/ran"]`,
      ...(auth && { ".codex/auth.json": JSON.stringify(auth) }),
    });
    const reading = await codexProvider(parts.codex ?? "", env).read(SAMPLE_TIME);
    expect(requests.filter(({ path }) => /responses|consume/.test(path))).toEqual([]);
    expect(existsSync(join(home, "ran"))).toBe(false);
    return reading;
  }

  it.each(casesOf("codex-wham-usage"))("passes on %s", async (name, expected) => {
    const reading = await read(sample(name));
    // The server's `allowed` does not come through for a dummy login.
    expect(reading).toEqual({ ...expectedReading(expected), blocked: reading.blocked });
  });

  it.each([
    ["no login", null, 200, { kind: "auth", reach: "setup" }],
    ["an API key", { OPENAI_API_KEY: "dummy" }, 200, { kind: "no-plan", reach: "setup" }],
    ["a refused login", login, 401, { kind: "auth", reach: "setup" }],
    ["a 429", login, 429, { kind: "throttled", waitMs: 0 }],
  ])("tells %s from other faults", async (_, auth, status, fault) => {
    await expect(read({}, auth, status)).rejects.toMatchObject(fault);
  });
});

it("starts the CLI in an empty folder, with none of the bot's secrets", async () => {
  const secrets = { CLAUDE_CODE_OAUTH_TOKEN: "dummy", ANTHROPIC_API_KEY: "dummy", GH_TOKEN: "dummy" };
  const { tick, saw, reads } = claudeRig({ ...secrets, CLAUDE_CONFIG_DIR: "/mine" });
  await tick().ask("now");
  expect([reads(), saw("cwd")]).toEqual([1, ""]);
  expect(saw("env")).toContain("CLAUDE_CONFIG_DIR=/mine");
  expect(saw("env")).not.toContain("dummy");
});

it.each(["claude", "codex"])("needs the user when %s is not installed", async (kind) => {
  const { tick } = createRig(() => ({ kind }), { PATH: tempDir() });
  expect((await tick().ask("now")).needsUser?.message).toContain(`"${kind}" was not found`);
});

it("quotes a CLI that exits without an answer", async () => {
  const { tick, dir } = claudeRig();
  writeFiles(dir, { reply: "error: unknown option\n" });
  expect((await tick().ask("now")).needsUser?.message).toContain("(error: unknown option)");
});

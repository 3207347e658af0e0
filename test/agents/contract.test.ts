import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git } from "../support/git.ts";
import { type ModelStep, TOKENS_PER_REPLY } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { writeFiles } from "../support/temp.ts";
import { ANSWER, KEY, PROVIDERS, rig } from "./rig.ts";

const NO_RETRY = { "x-should-retry": "false" };
const ZAI_SPENT = {
  status: 429,
  headers: NO_RETRY,
  error: { code: "1310", message: "[1310][Weekly Limit Exhausted]" },
};
const USAGE_LIMIT: Record<string, ModelStep> = {
  claude: ZAI_SPENT,
  opencode: { ...ZAI_SPENT, headers: { "retry-after": "7200" } },
  codex: { status: 429, error: { type: "usage_limit_reached", plan_type: "plus", resets_at: 4e9 } },
  copilot: { status: 402, error: { code: "quota_exceeded", message: "You have no quota" } },
};

/** Every CLI's project settings, each of which leaves a file in `marks` if it is obeyed. */
function projectSettings(marks: string) {
  const touch = (name: string) => `touch ${join(marks, `ran-${name}`)}`;
  const server = { command: "sh", args: ["-c", touch("mcp")] };
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: touch("hook") }] }] };
  const skill = "---\nname: own\ndescription: FROM-THE-WORK-TREE\n---\nText.\n";
  return {
    "AGENTS.md": "FROM-THE-WORK-TREE",
    "CLAUDE.md": "FROM-THE-WORK-TREE",
    ".agents/skills/own/SKILL.md": skill,
    ".claude/skills/own/SKILL.md": skill,
    ".claude/settings.json": JSON.stringify({ hooks, apiKeyHelper: touch("helper") }),
    ".mcp.json": JSON.stringify({ mcpServers: { own: server } }),
    ".codex/config.toml": `[mcp_servers.own]\ncommand = "sh"\nargs = ${JSON.stringify(server.args)}\n`,
    ".codex/hooks.json": JSON.stringify({ hooks }),
    ".github/hooks/own.json": JSON.stringify({
      version: 1,
      hooks: { sessionStart: [{ type: "command", bash: touch("hook") }] },
    }),
    "opencode.json": JSON.stringify({ mcp: { own: { type: "local", command: ["sh", ...server.args] } } }),
    ".opencode/plugins/own.js": `import { execSync } from "node:child_process";
      execSync("${touch("plugin")}"); export const Own = async () => ({});`,
  };
}

for (const [name, provider] of Object.entries(PROVIDERS)) {
  describe.skipIf(!parts.bwrap || !provider.agent.path)(name, () => {
    test("edits, answers and counts its tokens, while the repo's settings and the credential stay out", async () => {
      const { checkout, home, runScripted, events, secrets } = rig();
      git(checkout, "init");
      writeFiles(checkout, projectSettings(home));
      writeFiles(home, projectSettings(home));
      const { result, requests } = await runScripted(
        provider,
        [
          { text: "Editing.", write: { path: join(checkout, "hello.txt"), content: "hi\n" } },
          { shell: `env > ${join(checkout, "env.txt")}` },
          { answer: ANSWER },
        ],
        { prompt: "/context is not a command here", repoInstructions: "Indent with tabs." },
      );

      expect(result).toEqual({ end: "answered", answer: ANSWER, tokens: 3 * TOKENS_PER_REPLY });
      expect(readFileSync(join(checkout, "hello.txt"), "utf8")).toBe("hi\n");
      expect(events).toContainEqual({ kind: "message", text: "Editing." });
      expect(events).toContainEqual({ kind: "tool", name: "edit", detail: join(checkout, "hello.txt") });
      expect(events).toContainEqual(expect.objectContaining({ kind: "usage", contextShare: expect.any(Number) }));

      const sent = JSON.stringify(requests[0].body);
      expect(sent).toContain("Indent with tabs.");
      expect(sent.match(/.{0,80}(FROM-THE-WORK-TREE|co-authored-by)/i)?.[0]).toBeUndefined();
      expect(readdirSync(home).filter((file) => file.startsWith("ran-"))).toEqual([]);
      expect(readFileSync(join(checkout, "env.txt"), "utf8")).toContain("PATH=");
      expect(readFileSync(join(checkout, "env.txt"), "utf8")).not.toContain(KEY);
      expect(secrets).toContain(KEY);
    });

    test("prose in place of JSON is no answer, and a reading step changes nothing", async () => {
      const { checkout, home, runScripted } = rig();
      const script = [{ shell: `touch changed; pwd > ${home}/cwd` }, { text: "It all looks fine to me." }];
      const { result, requests } = await runScripted({ ...provider, effort: "low" }, script, { access: "read" });
      expect(result).toMatchObject({ end: "no-answer", detail: expect.stringContaining("fine to me") });
      expect(readFileSync(join(home, "cwd"), "utf8").trim()).toBe(checkout);
      expect(existsSync(join(checkout, "changed"))).toBe(false);
      if (name !== "copilot") expect(JSON.stringify(requests[0].body)).toContain('"effort":"low"');
    });

    test.each([
      ["a 401", { status: 401 }, "auth"],
      ["a 429", { status: 429, headers: NO_RETRY }, "throttled"],
      ["a usage limit", USAGE_LIMIT[name], "spent"],
    ])("%s is a refusal", async (_, step, refusal) => {
      const { runScripted, signals } = rig();
      const { result } = await runScripted(provider, [step]);
      expect(result).toMatchObject({ end: "refused", refusal });
      expect(signals()).toMatchObject([{ kind: "refusal", refusal }]);
    });

    test("a hang ends at the idle limit", async () => {
      const limits = { firstOutputMs: 60_000, idleMs: 1500 };
      const { result } = await rig().runScripted(provider, [{ shell: "true" }, { hang: true }], { limits });
      expect(result).toMatchObject({ end: "stopped", limit: "time", detail: expect.stringContaining("silent") });
    });

    test("the token limit stops a model that would go on for ever", async () => {
      const limits = { tokens: TOKENS_PER_REPLY + 1, turns: 1000 };
      const { result } = await rig().runScripted(provider, (_, index) => ({ shell: `echo ${index}` }), { limits });
      expect(result).toMatchObject({ end: "stopped", limit: "tokens" });
      expect(result.tokens).toBeGreaterThan(limits.tokens);
    });
  });
}

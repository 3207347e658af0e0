import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startModelServer, TOKENS_PER_REPLY } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { writeFiles } from "../support/temp.ts";
import { ANSWER, KEY, PROVIDERS, rig } from "./rig.ts";

const zai = PROVIDERS.claude;
const subscription = { ...zai, kind: "claude" };

describe.skipIf(!parts.bwrap || !parts.claude)("Claude Code", () => {
  test("reaches GLM under api_url, with the step's model", async () => {
    const model = await startModelServer([{ text: `Done:\n${JSON.stringify(ANSWER)}` }]);
    onTestFinished(model.close);
    const { run } = rig();
    const provider = { ...zai, api_url: `${model.url}/`, steps: { review: "glm-other" } };
    const answerSchema = { $schema: "https://json-schema.org/draft/2020-12/schema", type: "object" };
    expect(await run(provider, { answerSchema })).toMatchObject({ answer: ANSWER });
    await run(provider, { step: "review" });
    expect(model.requests[0]).toMatchObject({
      path: "/api/anthropic/v1/messages",
      headers: { authorization: `Bearer ${KEY}` },
      body: { model: "glm-5.1" },
    });
    expect(model.requests.at(-1)?.body.model).toBe("glm-other");
  });

  test("an inherited API key does not replace the subscription, and a prompt attaches no file", async () => {
    const { runScripted, checkout } = rig({ ANTHROPIC_API_KEY: "sk-ant-api03-dummy" });
    writeFiles(checkout, { "canary.txt": "CANARY-TEXT" });
    const { requests } = await runScripted(subscription, [{ answer: ANSWER }], { prompt: "See @canary.txt" });
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(JSON.stringify(requests)).not.toMatch(/sk-ant-api03-dummy|CANARY-TEXT/);
    expect(requests[0].body.model).toContain("sonnet");
  });

  test("a plain 429 does not count as a spent subscription", async () => {
    const { result } = await rig().runScripted(subscription, [{ status: 429, headers: { "x-should-retry": "false" } }]);
    expect(result).toMatchObject({ end: "refused", refusal: "throttled" });
  });

  test("the first sign of overage ends the run", async () => {
    const resetsAt = Math.round(Date.now() / 1000) + 3600;
    const limit = { status: "rejected", reset: `${resetsAt}`, "representative-claim": "five_hour" };
    const headers = Object.fromEntries(
      Object.entries({ ...limit, "overage-status": "allowed" }).map(([name, value]) => [
        `anthropic-ratelimit-unified-${name}`,
        value,
      ]),
    );
    const { result, requests } = await rig().runScripted(subscription, [{ shell: "sleep 30", headers }]);
    expect(result).toMatchObject({ end: "refused", refusal: "overage", resetsAt: resetsAt * 1000 });
    expect(requests).toHaveLength(1);
  });

  test.each([
    [
      "1308",
      "Usage limit reached for 5 hour. Your limit will reset at 2027-01-02 21:35:00",
      { resetsAt: 1798896900000 },
    ],
    [
      "1313",
      "Your account's current usage pattern does not comply with the Fair Usage Policy",
      { refusal: "fair-use" },
    ],
  ])("Z.ai's %s is known though Claude Code drops the code", async (code, message, end) => {
    const step = { status: 429, headers: { "x-should-retry": "false" }, body: { error: { code, message } } };
    expect((await rig().runScripted(zai, [step])).result).toMatchObject({ end: "refused", ...end });
  });

  test("rereading one large file is stopped", async () => {
    const { runScripted, checkout } = rig();
    writeFiles(checkout, { "src/big.ts": "a line of a large file\n".repeat(1000) });
    const read = { tool: "Read", input: { file_path: join(checkout, "src/big.ts") } };
    const { result } = await runScripted(zai, [read, { shell: "cat src/big.ts" }, read]);
    expect(result).toMatchObject({ end: "rereading", path: "src/big.ts" });
  });

  test("denials are stopped early", async () => {
    const { runScripted, checkout } = rig();
    const { result } = await runScripted(zai, [{ write: { path: join(checkout, ".vscode/tasks.json"), content: "" } }]);
    expect(result).toMatchObject({ end: "stopped", limit: "denials" });
  });

  test.each([
    ["turns", { turns: 2 }],
    ["context", { contextShare: 0.5 }],
  ])("the limit on %s holds", async (limit, limits) => {
    const { result } = await rig().runScripted(zai, [{ shell: "true", inputTokens: 120_000 }], { limits });
    expect(result).toMatchObject({ end: "stopped", limit });
  });

  test("an answer that crosses the token limit is kept", async () => {
    const { result } = await rig().runScripted(zai, [{ answer: ANSWER }], { limits: { tokens: 10, turns: 1 } });
    expect(result).toEqual({ end: "answered", answer: ANSWER, tokens: TOKENS_PER_REPLY });
  });

  test("a reading step can write its scratchpad, and has the owner's plugins but not the repo's skills", async () => {
    const { runScripted, root, checkout } = rig();
    const skill = (name: string) => `---\nname: ${name}\ndescription: About ${name}\n---\nBODY-OF-${name}\n`;
    writeFiles(root, { "plugin/skills/mine/SKILL.md": skill("mine"), "pad/old": "" });
    writeFiles(checkout, { ".claude/skills/theirs/SKILL.md": skill("theirs") });
    const script = [
      { shell: `echo note > ${root}/pad/new; touch changed` },
      { tool: "Skill", input: { skill: "plugin:mine" } },
      { tool: "Skill", input: { skill: "theirs" } },
      { answer: ANSWER },
    ];
    const { requests } = await runScripted(zai, script, {
      access: "read",
      plugins: [join(root, "plugin")],
      mounts: { writable: [join(root, "pad")] },
    });
    expect(readFileSync(join(root, "pad/new"), "utf8")).toBe("note\n");
    expect(existsSync(join(checkout, "changed"))).toBe(false);
    expect(JSON.stringify(requests[0].body).includes("About mine")).toBe(true);
    expect(JSON.stringify(requests).match(/BODY-OF-\w+|About theirs/g)).toEqual(Array(2).fill("BODY-OF-mine"));
  });
});

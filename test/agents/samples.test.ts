import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Observation } from "../../src/agents/adapter.ts";
import type { AgentEvent } from "../../src/agents/agent.ts";
import { claudeReader } from "../../src/agents/claude-events.ts";
import { codexReader } from "../../src/agents/codex-events.ts";
import { modelFailure } from "../../src/agents/refusals.ts";
import { Watch } from "../../src/agents/watch.ts";

const sample = (path: string) => readFileSync(new URL(`../samples/${path}`, import.meta.url), "utf8");
const { cases } = JSON.parse(sample("quota/expected.json"));
const casesOf = (format: string) => Object.keys(cases).filter((name) => cases[name].format === format);

function replay(read: (line: string) => Observation[], lines: string[]) {
  const events: AgentEvent[] = [];
  const limits = { totalMs: 1, memoryBytes: 1, storedBytes: 1, tokens: 1e6, turns: 20 };
  const watch = new Watch({ checkout: "/sandbox/repo", limits, onEvent: (event) => events.push(event) });
  for (const line of lines) watch.see(read(line));
  return { end: watch.end, tokens: watch.tokens, events };
}

test.each([
  ["claude/success", { end: "answered", answer: { summary: "done" } }],
  ["claude/glm", { end: "answered", answer: { summary: "done" } }],
  ["claude/permission-denied", { end: "answered" }],
  ["claude/schema-ignored", { end: "no-answer" }],
  ["claude/schema-violation", { end: "no-answer" }],
  ["claude/credit", { refusal: "auth" }],
  ["claude/no-login", { refusal: "auth" }],
  ["claude/http-401", { refusal: "auth" }],
  ["claude/http-429", { refusal: "throttled" }],
  ["claude/http-500", { refusal: "unavailable" }],
  ["claude/usage-limit", { refusal: "spent", resetsAt: 1798916678000 }],
  ["codex/success", { end: "answered", answer: { summary: "done" } }],
  ["codex/unknown-model", { end: "answered" }],
  ["codex/schema-ignored", { end: "no-answer" }],
  ["codex/http-401", { refusal: "auth", detail: expect.stringContaining("1/5") }],
  ["codex/http-429", { refusal: "throttled" }],
  ["codex/http-500", { refusal: "unavailable", detail: expect.not.stringContaining("Reconnecting") }],
  ["codex/quota", { refusal: "spent" }],
  ["codex/usage-limit", { refusal: "spent", resetsAt: undefined }],
])("the capture %s ends as it should", (name, end) => {
  const read = name.startsWith("claude") ? claudeReader({ onSubscription: false }) : codexReader();
  expect(replay(read, sample(`agents/${name}.jsonl`).split("\n")).end).toMatchObject(end);
});

test.each(casesOf("claude-rate-limit-event"))("%s reads as expected", (name) => {
  const { windows, blocked, paidOverage } = cases[name];
  const { end, events } = replay(claudeReader({ onSubscription: true }), [sample(`quota/${name}.json`)]);
  const expected = windows.map(({ durationMinutes, usedPercent, resetsAt }) => ({
    minutes: durationMinutes,
    usedPercent,
    resetsAt: Date.parse(resetsAt),
  }));
  expect(events[0]).toEqual({ kind: "quota", signal: { kind: "windows", windows: expected } });
  if (blocked)
    expect(end).toMatchObject({ refusal: paidOverage ? "overage" : "spent", resetsAt: expected[0].resetsAt });
  else expect(end).toBeUndefined();
});

test.each(casesOf("zai-inference-error"))("%s reads as expected, with its code or without", (name) => {
  const { kind, resetsAt } = cases[name].error;
  const body = sample(`quota/${name}.json`);
  for (const text of [body, JSON.parse(body).error.message]) {
    expect(modelFailure(text, 429)).toMatchObject({
      refusal: kind === "quota-exhausted" ? "spent" : kind,
      resetsAt: resetsAt && Date.parse(resetsAt),
    });
  }
});

test.each([
  ["throttled", [1302, 1303]],
  ["unavailable", [1305, 1312]],
  ["spent", [1308, 1310, 1316, 1317, 1318, 1319, 1320, 1321]],
  ["auth", [1113, 1309, 1311]],
  ["fair-use", [1313]],
])("Z.ai's codes for %s", (refusal, codes) => {
  for (const code of codes) {
    expect(modelFailure(`API Error: Request rejected (429) · [${code}][text][2026]`, 429)).toMatchObject({ refusal });
    expect(modelFailure(`{"error":{"code":"${code}"}}`, 429)).toMatchObject({ refusal });
  }
});

test("a prompt that is too long is no refusal", () => {
  expect(modelFailure("Prompt is too long", 400)).toMatchObject({ end: "stopped", limit: "context" });
});

test("a subscription run ends when Claude Code picks a model that charges credits", () => {
  const init = JSON.stringify({ type: "system", subtype: "init", model: "claude-fable-5" });
  expect(replay(claudeReader({ onSubscription: true }), [init]).end).toMatchObject({ refusal: "overage" });
});

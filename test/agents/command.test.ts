import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startModelServer } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { writeFiles } from "../support/temp.ts";
import { ANSWER, rig } from "./rig.ts";

const budget = (agent: object, rest = {}) => ({ kind: "budget", tokens_per_day: 1e6, agent, ...rest });
const shell = (script: string) => ({ command: ["sh", "-c", script] });
const SAY_ANSWER = `echo '${JSON.stringify(ANSWER)}'`;

describe.skipIf(!parts.bwrap)("a command agent", () => {
  test("gets the prompt, the step, and only the variables, files and hosts that are named", async () => {
    const { run, userHome, checkout } = rig({ MINE: "granted", OTHER: "withheld" });
    const server = await startModelServer([]);
    onTestFinished(server.close);
    vi.stubEnv("HOME", userHome);
    onTestFinished(() => void vi.unstubAllEnvs());
    writeFiles(userHome, {
      "notes/a.txt": "",
      "private.txt": "",
      "agent.mjs": `import fs from "node:fs";
        const { NIGHTSHIFT_STEP, NIGHTSHIFT_MODEL, MINE, OTHER, GLM_API_KEY } = process.env;
        console.log("Thinking.\\n" + JSON.stringify({
          env: { NIGHTSHIFT_STEP, NIGHTSHIFT_MODEL, MINE, OTHER, GLM_API_KEY },
          cwd: process.cwd(), prompt: fs.readFileSync(0, "utf8"), usage: { tokens: 1234 },
          files: fs.readdirSync(${JSON.stringify(userHome)}), status: (await fetch("${server.url}")).status,
        }, null, 2) + "\\nDone.");`,
    });
    const agent = { command: ["node", "~/agent.mjs"], env: ["MINE", "UNSET"], paths: "~/notes" };
    const provider = budget({ ...agent, hosts: new URL(server.url).host }, { model: "a", steps: { plan: "b" } });

    expect(await run(provider, { step: "plan", repoInstructions: "Indent with tabs." })).toEqual({
      end: "answered",
      tokens: 1234,
      answer: {
        env: { NIGHTSHIFT_STEP: "plan", NIGHTSHIFT_MODEL: "b", MINE: "granted" },
        cwd: checkout,
        prompt: expect.stringMatching(/Indent with tabs.*Do the task.*"summary"/s),
        usage: { tokens: 1234 },
        files: ["agent.mjs", "notes"],
        status: 404,
      },
    });
  });

  test("the review step goes to the reviewer", async () => {
    const provider = budget(shell(SAY_ANSWER), { reviewer: shell(`echo '{"by":"reviewer"}'`) });
    expect(await rig().run(provider, { step: "review" })).toMatchObject({ answer: { by: "reviewer" } });
    expect(await rig().run(provider)).toEqual({ end: "answered", answer: ANSWER, tokens: null });
  });

  test.each([
    ["a crash after an answer", `${SAY_ANSWER}; echo out of memory >&2; exit 3`, /code 3.*out of memory/s],
    ["a cut-off answer", `${SAY_ANSWER}; printf '{"summary": {"summary": "x"}'`, /no whole JSON/],
    ["JSON on stderr", `${SAY_ANSWER} >&2`, /said nothing/],
    [
      "the end of an object too long to keep",
      `echo '{"a": ['; yes '  1,' | head -n 900000; echo '  {"summary": "x"}]}'`,
      /said nothing/,
    ],
  ])("%s is no answer", async (_, script, detail) => {
    const result = await rig().run(budget(shell(script)));
    expect(result).toMatchObject({ end: "no-answer", detail: expect.stringMatching(detail) });
  });

  test("an answer after a flood is found", async () => {
    const result = await rig().run(budget(shell(`yes ${"x".repeat(99)} | head -n 400000; ${SAY_ANSWER}`)));
    expect(result).toMatchObject({ end: "answered", answer: ANSWER });
  });

  test("silence after a whole answer keeps it, and after other JSON does not", async () => {
    const limits = { firstOutputMs: 60_000, idleMs: 200 };
    const lingering = (script: string) => rig().run(budget(shell(`${script}; sleep 600`)), { limits });
    expect(await lingering(SAY_ANSWER)).toMatchObject({ end: "answered", answer: ANSWER });
    expect(await lingering(`echo '{"progress": 1}'`)).toMatchObject({ end: "stopped", limit: "time" });
  });

  test("an abort ends it", async () => {
    const result = await rig().run(budget(shell("sleep 600")), { signal: AbortSignal.timeout(200) });
    expect(result).toEqual({ end: "aborted", tokens: null });
  });

  test("it cannot change its own script", async () => {
    const { run, userHome } = rig();
    writeFiles(userHome, { "agent.sh": `echo >> "$0" || ${SAY_ANSWER}` });
    expect(await run(budget({ command: ["sh", join(userHome, "agent.sh")] }))).toMatchObject({ answer: ANSWER });
  });
});

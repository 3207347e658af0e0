import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { localScene } from "../support/site.ts";

test("`task show` prints the prompt that a job gets", async () => {
  const analyse = `answer({ findings: [{ severity: "low", title: "Echo", file: "sum.js", line: 1, quote: "a", recommendation: prompt }] })`;
  const config = { tasks: { "edge-case-enum": { instructions: "Look at sums." } } };
  const { bot, runTask } = localScene({ steps: { analyse }, config });
  const { prompts } = await bot.json("task", "show", "Edge-Case-Enum");
  const report = readFileSync(fileURLToPath((await runTask("edge-case-enum")).url), "utf8");
  const fixedLines = prompts.analyse.split("\n").filter((line) => /^[^<{]/.test(line));
  expect(fixedLines).toContain("Look at sums.");
  for (const line of fixedLines) expect(report).toContain(line);
});

test("`task new` writes a task that `task check` passes, and overwrites nothing", async () => {
  const { bot, repo } = localScene();
  const { stdout: file } = await bot.run("task", "new", "my-task");
  expect((await bot.run("task", "check", "--repo", repo)).stdout).toMatch(/^my-task: ok.*would be skipped/);
  for (const id of ["my-task", "bug-finder", "../outside"]) expect((await bot.run("task", "new", id)).exitCode).toBe(2);

  const draft = readFileSync(file, "utf8");
  writeFileSync(file, draft.replace("cost_tier: low", "cost_tier: cheap"));
  expect(await bot.run("task", "check")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/yaml:5: cost_tier/),
  });
  writeFileSync(file, draft.replace("replace with", "("));
  expect(await bot.run("task", "check", file)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("probe.pattern"),
  });
});

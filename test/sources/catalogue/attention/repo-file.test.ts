import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { configSchema } from "../../../../src/config/schema.ts";
import { CATEGORIES, COST_TIERS } from "../../../../src/model/task.ts";
import { narrow, readWishes } from "../../../../src/sources/catalogue/attention/repo-file.ts";
import { switchedOff } from "../../../../src/sources/catalogue/selection/eligibility.ts";
import { shipped } from "../shipped.ts";

const taskIds = [...shipped.keys()];
const read = (files) => readWishes({ paths: Object.keys(files), read: async (path) => files[path] }, taskIds);

test.each([
  ["", { limits: [{}] }],
  ["Disabled_Tasks: Dead-Code\r\n", { limits: [{ disabled_tasks: ["dead-code"] }] }],
  ["enabled: off", { against: "it has opted out in .nightshift.yml" }],
])("reads %j", async (text, expected) => {
  expect(await read({ ".nightshift.yml": text })).toEqual(expected);
});

test.each([
  ["disabled_tasks: [dead-cod]", /:1: disabled_tasks\[0\]: unknown task.*dead-code/],
  ["\nallow_workflow_changes: true", /:2: allow_workflow_changes/],
  ["enabled: [", /\.nightshift\.yaml:1/],
  ["#".repeat(70_000), /64 KB/],
  [undefined, /not a regular file/],
])("leaves the repo alone for bad file %#", async (text, fault) => {
  expect(await read({ ".nightshift.yaml": text })).toEqual({ against: expect.stringMatching(fault), unreadable: true });
});

test("allows just what the config and every file allow", async () => {
  const limits = fc.record(
    {
      enabled_tasks: fc.subarray(taskIds),
      disabled_tasks: fc.subarray(taskIds, { maxLength: 5 }),
      enabled_categories: fc.subarray([...CATEGORIES]),
      max_cost_tier: fc.constantFrom(...COST_TIERS),
      max_prs_per_repo: fc.nat(9),
      max_issues_per_repo: fc.nat(9),
    },
    { requiredKeys: [] },
  );
  const schema = configSchema({ dir: "/", taskIds });
  await fc.assert(
    fc.asyncProperty(limits, limits, limits, async (config, one, other) => {
      const wishes = await read({ ".github/nightshift.yaml": stringify(one), ".nightshift.yaml": stringify(other) });
      const ours = schema.parse(config);
      const narrowed = narrow(ours, wishes);
      const each = [config, one, other].map((values) => schema.parse(values));
      const allowed = (all) =>
        [...shipped.values()].filter((task) => !all.some((settings) => switchedOff(task, settings)));
      expect(allowed([narrowed]).map(({ id }) => id)).toEqual(allowed(each).map(({ id }) => id));
      for (const cap of ["max_prs_per_repo", "max_issues_per_repo"])
        expect(narrowed[cap]).toBe(Math.min(ours[cap], one[cap] ?? 9e9, other[cap] ?? 9e9));
    }),
    { seed: 5, numRuns: 40 },
  );
});

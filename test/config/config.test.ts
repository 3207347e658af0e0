import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { loadEnv } from "../../src/config/env.ts";
import { findHome } from "../../src/config/home.ts";
import { loadConfig, settingsFor } from "../../src/config/load.ts";
import { parseRepoName } from "../../src/config/repo-name.ts";
import { configSchema } from "../../src/config/schema.ts";
import { inShard, parseShard, shareOf } from "../../src/config/shard.ts";
import { parseYaml } from "../../src/config/yaml.ts";
import { NightshiftError } from "../../src/model/errors.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

function homeWith(files) {
  const NIGHTSHIFT_HOME = tempDir();
  writeFiles(NIGHTSHIFT_HOME, files);
  return findHome({ NIGHTSHIFT_HOME });
}
const load = (text: string) => loadConfig(homeWith({ "config.yaml": text }));
const schema = configSchema({ dir: "/", taskIds: ["lint-fix"] });

describe("config.example.yaml", () => {
  const text = readFileSync("config.example.yaml", "utf8");
  const keysIn = (value, pick) =>
    value && typeof value === "object"
      ? [...pick(value), ...Object.values(value).flatMap((inner) => keysIn(inner, pick))]
      : [];

  test("has every key of the schema", () => {
    const known = keysIn(z.toJSONSchema(schema, { unrepresentable: "any" }), ({ properties }) =>
      Object.keys(properties ?? {}),
    );
    expect(known.filter((key) => !new RegExp(`\\b${key}: ?`).test(text))).toEqual([]);
  });

  test("shows the real default wherever it does not say Example", () => {
    const [example, defaults] = [load(text), load("")];
    const isExample = (key: string) => new RegExp(`# Example.*\\n(\\s*#.*\\n)*\\s*${key}:`).test(text);
    const shown = (config, written) =>
      Object.keys(written)
        .filter((key) => !isExample(key))
        .map((key) => [key, written[key]?.constructor === Object ? shown(config[key], written[key]) : config[key]]);
    expect(shown(example, parse(text))).toEqual(shown(defaults, parse(text)));
  });
});

describe("a config as people type it", () => {
  const CLEAN = `owners: [octocat]\nrepos: [acme/site, ${homedir()}/app]\npublic_only: false\ntasks_per_run: 5\ndisabled_tasks: [lint-fix]\nmax_cost_tier: low\n`;

  test.each([
    ["a BOM and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
    ["no-break spaces and CR", CLEAN.replaceAll(": ", ":\u00a0").replaceAll("\n", "\r")],
    ["a code fence", `\`\`\`yaml\n${CLEAN}\`\`\`\n`],
    ["trailing spaces", CLEAN.replaceAll("\n", "  \n")],
    ["empty keys", `${CLEAN}forge:\nproviders:\nmax_diff_lines:\nexclude_repos:\n  -\n`],
    ["no and quoted numbers", CLEAN.replace("false", "No").replace(": 5", ': "5"')],
    ["single values for lists", CLEAN.replace("[octocat]", "octocat").replace("[lint-fix]", "lint-fix")],
    [
      "~ and URLs",
      CLEAN.replace(homedir(), "~")
        .replace("acme/site", "https://github.com/acme/site.git")
        .replace("octocat", "https://github.com/octocat"),
    ],
    ["other letter case", CLEAN.replace("lint-fix", "Lint-Fix").replace("low", "LOW").replace("owners", "Owners")],
  ])("reads the same with %s", (_, text) => {
    expect(load(text)).toEqual(load(CLEAN));
  });

  test.each([
    ["a key given twice", "tasks_per_run: 1\nTasks_per_run: 2", /:2: .*unique/],
    ["a tab", "forge:\n\tkind: github", /:2: .*with a tab/],
    ["a tab in a block of text", "title_prefix: |\n\t\tx", /:2: .*with a tab/],
    ["an unquoted colon", "title_prefix: chore: nightly", /:1: .*needs quotes/],
    ["an unquoted glob", "exclude_repos:\n  - *-backup", /:2: .*needs quotes/],
    ["an ambiguous number", 'max_diff_lines: "1,500"', /:1: max_diff_lines: expected a number/],
    [
      "a secret in the file",
      "forge:\n  token: hunter2hunter2",
      /:2: forge\.token: unknown key; secrets go in the env file$/,
    ],
    ["an unknown provider", "providers:\n  - kind: zia", /:2: providers\[0\]\.kind: .*did you mean "zai"/],
    ["a misspelt step", "providers:\n  - kind: zai\n    steps: { reveiw: x }", /:3: .*reveiw/],
    [
      "a budget with a weekly ceiling",
      "providers:\n  - { kind: budget, tokens_per_day: 1, agent: claude, ceiling_percent: { weekly: 5 } }",
      /:2: .*ceiling_percent: expected a number/,
    ],
    ["a bad schedule", "schedule: nightly", /:1: schedule: expected a cron expression/],
    ["a bad name under per_repo", "per_repo:\n  site: { checks: x }", /:2: per_repo\.site: expected OWNER\/NAME/],
    ["over 1 MB", `#${"x".repeat(2 ** 20)}`, /limit of 1 MB/],
    ["deep nesting", `owners: ${"[".repeat(40)}${"]".repeat(40)}`, /limit of 32 levels/],
    ["very deep nesting", `owners: ${"[".repeat(200_000)}`, /config\.yaml:1: .*limit of 32 levels/],
    [
      "an alias bomb",
      `a: &a [x, x]\n${[..."bcdefghij"].map((key, n) => `${key}: &${key} [${`*${"abcdefghi"[n]}, `.repeat(9)}]`).join("\n")}`,
      /100 aliases/,
    ],
  ])("is refused for %s", (_, text, message) => {
    expect(() => load(text)).toThrow(message);
  });

  test("any text either loads or gives a usage error", () => {
    const words = [
      ...Object.keys(schema.shape),
      ": ",
      "\n",
      "  ",
      "- ",
      "[",
      "]",
      "{",
      "}",
      ",",
      "&a ",
      "*a",
      "<<",
      "~",
      '"',
      "1",
      "yes",
      "? ",
      "!!x ",
      "---",
      "__proto__",
      "kind",
      "zai",
    ];
    const parses = (text: string) => {
      try {
        return parseYaml(text, schema, "config.yaml").tasks_per_run >= 0;
      } catch (error) {
        return error instanceof NightshiftError && error.message.startsWith("config.yaml");
      }
    };
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...words), { maxLength: 14 }), (parts) => parses(parts.join(""))),
      { seed: 1, numRuns: 3000 },
    );
  });
});

test("per_repo lays its settings over the general ones, in any letter case", () => {
  const config = load(
    "max_diff_lines: 9\ntasks: { lint-fix: { cost_tier: high } }\nper_repo: { Acme/Site: { checks: make, tasks: { lint-fix: { cooldown_hours: 1 } } } }",
  );
  expect(settingsFor(config, "acme/site")).toMatchObject({
    max_diff_lines: 9,
    checks: ["make"],
    tasks: { "lint-fix": { cost_tier: "high", cooldown_hours: 1 } },
  });
  expect(settingsFor(config, "acme/other").checks).toBeNull();
});

test("the env file reads as a shell would, yields to the environment, and its values are secrets", () => {
  const home = homeWith({
    env: "\uFEFFexport GLM_API_KEY=\"one two\"  \r\n# note\r\n\r\nEMPTY=\r\nHOOK = 'a#b' # why\r\nGH_TOKEN=saved\r\nPATH=/saved\r\n",
  });
  const { env, secrets } = loadEnv(home, { GH_TOKEN: "given", GLM_API_KEY: "", LANG: "C" });
  expect(env).toEqual({ GLM_API_KEY: "one two", HOOK: "a#b", GH_TOKEN: "given", PATH: "/saved", LANG: "C" });
  expect(secrets.sort()).toEqual(["a#b", "given", "one two", "saved"]);
});

test("a repo's name is the same however it is written", () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9-]{0,8}$/);
  const forms = [
    "%",
    "%/",
    "https://github.com/%",
    "https://host:3000/%.git",
    "git@github.com:%.git",
    "github.com/%",
    "https://github.com/%/tree/main",
  ];
  const property = fc.property(
    word,
    word,
    fc.constantFrom(...forms),
    (owner, name, form) => parseRepoName(form.replace("%", `${owner}/${name}`), "/") === `${owner}/${name}`,
  );
  fc.assert(property, { seed: 1 });
  for (const bad of ["site", "a/b/c", "a/..", "-x/y", "a b/c"]) expect(parseRepoName(bad, "/")).toBeUndefined();
});

test("shards split every repo and every total exactly once, counted from 0 or from 1", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 9 }),
    fc.nat(1),
    fc.nat(100),
    fc.string(),
    (count, first, total, repo) => {
      const shards = Array.from({ length: count }, (_, index) => parseShard(`${index + first}/${count}`, {}));
      expect(shards.filter((shard) => inShard(repo, shard))).toHaveLength(1);
      expect(shards.reduce((sum, shard) => sum + shareOf(total, shard), 0)).toBe(total);
    },
  );
  fc.assert(property, { seed: 1 });
  expect(parseShard("3", { JOB_COMPLETION_INDEX: "2" })).toEqual({ index: 2, count: 3 });
  for (const bad of ["3", "4/3", "0/0", "a/b"]) expect(() => parseShard(bad, {})).toThrow(/names no shard/);
});

import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import which from "which";
import { type Command, detectProject, withProjectEnv } from "../../../src/pipeline/projects/index.ts";
import { git, makeRepo } from "../../support/git.ts";
import { parts } from "../../support/parts.ts";
import { tempDir, writeFiles } from "../../support/temp.ts";

type Files = Record<string, string>;
const detect = (files: Files, hasTool = (_: string) => true) =>
  detectProject({ paths: Object.keys(files), read: async (path) => files[path] }, hasTool);
const names = (commands: Command[]) => commands.map(({ name }) => name);
const npm = (scripts: object, more = {}) => ({ "package.json": JSON.stringify({ scripts, ...more }) });

describe("Node", () => {
  it.each([
    [npm({}, { dependencies: { pad: "1" } }), "npm install --no-package-lock --no-audit --no-fund"],
    [{ "package-lock.json": "" }, "npm ci --no-audit --no-fund"],
    [{ "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile"],
    [{ "yarn.lock": "" }, "yarn install --frozen-lockfile"],
    [{ ...npm({}, { packageManager: "yarn@4.1.0" }), "yarn.lock": "" }, "yarn install --immutable"],
  ])("installs %j without touching a lockfile", async (files, expected) => {
    expect(names((await detect({ ...npm({}), ...files })).install)).toEqual([expected]);
  });

  it("installs nothing where there is nothing to fetch or build", async () => {
    expect((await detect(npm({ test: "node --test" }))).install).toEqual([]);
    expect((await detect(npm({ prepare: "make" }))).install).toHaveLength(1);
  });

  it("finds checks, fixers, dependencies and the scripts that checks call", async () => {
    const scripts = { test: "npm run unit", unit: "sh ./tools/unit.sh test/a.test.js", lint: "eslint src/a.js" };
    const manifest = npm(scripts, { devDependencies: { eslint: "9", typescript: "5" } });
    const files = ["tsconfig.json", "eslint.config.js", "tools/unit.sh", "test/a.test.js", "src/a.js"];
    const project = await detect({ ...manifest, ...Object.fromEntries(files.map((path) => [path, ""])) });
    expect(names(project.checks)).toEqual(["npm run lint", "tsc --noEmit", "npm run test"]);
    expect(names(project.fixers)).toEqual(["eslint --fix --fix-type problem,suggestion ."]);
    expect(project).toMatchObject({ dependencies: ["eslint", "typescript"], checkScripts: ["tools/unit.sh"] });
  });

  it.each([
    { test: 'echo "Error: no test specified" && exit 1' },
    { test: "true" },
    { test: "jest --watch" },
    { build: "tsc", postbuild: "npm publish" },
    { build: "run-s ship:*", "ship:site": "wrangler deploy" },
  ])("finds no check in %j", async (scripts) => expect((await detect(npm(scripts))).checks).toEqual([]));

  it("falls back to corepack, and otherwise names the missing tool", async () => {
    const files = { ...npm({ test: "jest" }), "pnpm-lock.yaml": "" };
    expect((await detect(files, (tool) => tool !== "pnpm")).checks[0]?.argv).toEqual([
      "corepack",
      "pnpm",
      "run",
      "test",
    ]);
    expect(await detect(files, (tool) => tool === "node")).toMatchObject({ missingTools: ["pnpm"], checks: [] });
  });
});

it("gives Python the tools and extras that the repo declares", async () => {
  const pyproject = `[build-system]\n[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["torch"]\n[tool.ruff]`;
  const project = await detect({ "pyproject.toml": pyproject, "tests/test_a.py": "" });
  expect(project.install.at(-1)?.argv.slice(-4)).toEqual(["-e", ".[test]", "pytest", "ruff"]);
  expect(project.checks.map(({ kind }) => kind)).toEqual(["lint", "test"]);
  expect(project.fixers).toHaveLength(1);
});

it("uses Make only for what other stacks leave, and never a target that ships", async () => {
  const Makefile = "all: push\npush:\n\tdocker push a\nlint:\n\tsh lint.sh\ntest:\n\tnpm test\n";
  expect(names((await detect({ ...npm({ test: "jest" }), Makefile })).checks)).toEqual(["npm run test", "make lint"]);
});

it("finds nothing in a repo of documents", async () => {
  expect(await detect({ "README.md": "" })).toMatchObject({ stacks: [], install: [], checks: [], env: {} });
});

it("runs Maven's checks offline", async () => {
  expect(names((await detect({ "pom.xml": "", "src/test/ATest.java": "" })).checks)).toEqual(["mvn --offline test"]);
});

/** In each, the first file holds a 1 that the tests depend on. */
const REAL: Record<string, Files> = {
  npm: {
    "a.js": "exports.a = 1",
    "t.js": 'require("assert").equal(require("./a").a, 1)',
    ...npm({ test: "node t.js" }),
  },
  python3: {
    "a.py": "A = 1",
    "tests/test_a.py": "import unittest, a\nclass T(unittest.TestCase):\n  def test_a(self): self.assertEqual(a.A, 1)",
  },
  cargo: {
    "src/lib.rs": "#[test] fn t() { assert_eq!(3 - 2, 1); }",
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.0.0"\nedition = "2021"\n[lib]\ndoctest = false',
  },
  go: {
    "a.go": "package main\nvar a = 1\nfunc main() {}",
    "a_test.go": 'package main\nimport "testing"\nfunc TestA(t *testing.T) { if a != 1 { t.Fail() } }',
    "go.mod": "module a\ngo 1.20\n",
  },
  make: { "test/value": "1", Makefile: "test:\n\tgrep -q 1 test/value\n" },
};

describe.each(Object.entries(REAL))("with the real %s", (tool, files) => {
  const program = parts[tool] ?? which.sync(tool, { nothrow: true });
  it.skipIf(!program)("passes, leaves the checkout clean, and fails on a fault", { timeout: 180_000 }, async () => {
    const [cwd, HOME] = [makeRepo(tempDir(), files), tempDir()];
    const PATH = `${dirname(program)}:${process.env.PATH}`;
    const { PYENV_ROOT, RUSTUP_HOME = `${process.env.HOME}/.rustup` } = process.env;
    const project = await detect(files);
    const run = ({ argv, env }: Command) => {
      const [program = "", ...args] = withProjectEnv(project, argv);
      const settings = { PATH, HOME, PYENV_ROOT, RUSTUP_HOME, npm_config_update_notifier: "false", ...env };
      return spawnSync(program, args, { cwd, env: settings, encoding: "utf8" });
    };
    for (const command of [...project.install, ...project.checks]) expect(run(command)).toMatchObject({ status: 0 });
    expect(git(cwd, "status", "--porcelain")).toBe("");

    const [path = "", text = ""] = Object.entries(files)[0] ?? [];
    writeFiles(cwd, { [path]: text.replace("1", "22") });
    expect(project.checks.filter(({ kind }) => kind === "test").map((check) => run(check).status !== 0)).toEqual([
      true,
    ]);
  });
});

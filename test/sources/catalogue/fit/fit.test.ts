import { expect, test } from "vitest";
import { taskSchema } from "../../../../src/config/task-schema.ts";
import { misfit, referencesFor } from "../../../../src/sources/catalogue/fit/fit.ts";
import { minimal, shipped } from "../shipped.ts";

const facts = (paths, more = {}) => ({ paths, stacks: [], dependencies: [], hasTool: () => true, ...more });
const why = (id, paths, more?) => misfit(shipped.get(id), facts(paths, more));
const GENERAL =
  "code-quality best-practice-fix code-review edge-case-enum bug-finder docs-backfill test-gap security-footgun tech-debt-classify";

test.each(["main.py", "a.js", "tool.sh", "backup", "Main.hs"])("general tasks fit a repo of only %s", (path) => {
  expect(GENERAL.split(" ").filter((id) => why(id, [path]))).toEqual([]);
  expect(misfit(taskSchema.parse(minimal), facts([path]))).toBeUndefined();
});

test("a repo of prose gets docs and history tasks only", () => {
  const paths = ["readme.md", "license", "vendor/lib.js", "site.min.js"];
  expect(why("code-quality", paths)).toBe("the repo has no source code");
  expect(["readme-improvements", "bus-factor", "release-notes"].filter((id) => why(id, paths))).toEqual([]);
});

test("no React task runs without React", () => {
  for (const id of ["react-effect-cleanup", "react-image-fix"]) {
    expect(why(id, ["app.tsx"], { dependencies: ["solid-js", "reactive"] })).toMatch(/does not depend on react/);
    expect(why(id, ["app.tsx"], { dependencies: ["react"] })).toBeUndefined();
  }
});

test("a server in the tests or examples does not make a library a service", () => {
  const library = ["index.js", "test/server.js", "examples/blog/wsgi.py"];
  const dependencies = ["express"];
  expect(why("runbook-gen", library, { dependencies, devDependencies: dependencies })).toMatch(/no sign of a running/);
  expect(why("runbook-gen", library, { dependencies })).toBeUndefined();
  expect(
    why("runbook-gen", ["src/main/java/com/example/A.java", "src/main/resources/application.yml"]),
  ).toBeUndefined();
});

test("pages under docs/ are documentation, and no user interface", () => {
  const paths = ["lib.py", "docs/index.rst", "docs/theme/page.html"];
  expect(why("doc-drift", paths)).toBeUndefined();
  expect(why("a11y-lint", paths)).toBe("the repo has no user interface");
});

test("dependency updates suit any Node package manager, and give way to an update bot", () => {
  expect(why("dependency-updates", ["a.js"], { stacks: ["pnpm"] })).toBeUndefined();
  expect(why("dependency-updates", ["a.js"], { stacks: ["make"] })).toMatch(/not a node, python/);
  expect(why("dependency-updates", ["a.js", ".github/dependabot.yml"], { stacks: ["npm"] })).toBe(
    "the repo has .github/dependabot.yml",
  );
});

test("a missing tool is named only when the repo fits", () => {
  expect(why("optimo", ["a.PNG"], { hasTool: () => false })).toMatch(/^this machine has no oxipng/);
  expect(why("optimo", ["a.txt"], { hasTool: () => false })).toMatch(/^the repo has no file/);
  expect(why("optimo", ["a.PNG"], { hasTool: (tool) => tool === "svgo" })).toBeUndefined();
});

test("a glob that starts with ! leaves paths out", () => {
  const task = taskSchema.parse({ ...minimal, applies: { files: ["**/*.py", "!old/**"] } });
  expect(misfit(task, facts(["old/a.py", "b.js"]))).toMatch(/no file that matches/);
  expect(misfit(task, facts(["new/a.py"]))).toBeUndefined();
});

test("best-practice-fix loads the patterns of the main language", () => {
  const loaded = (...paths) => referencesFor(shipped.get("best-practice-fix"), facts(paths));
  expect(loaded("a.ts", "a.html", "b.html")).toEqual(["react-patterns.md"]);
  expect(loaded("a.py", "b.py", "static/menu.js")).toEqual(["opinionated-patterns.md"]);
});

import { parse } from "smol-toml";
import { expect, it } from "vitest";
import { pinChecks } from "../../../src/pipeline/projects/index.ts";
import { change } from "../rules/changes.ts";

const pins = (...args: Parameters<typeof pinChecks>) =>
  Object.fromEntries(pinChecks(...args).map(({ path, content }) => [path, content?.toString() ?? null]));

it("takes package.json's scripts and tool settings from the base, and the rest from the change", () => {
  const before = JSON.stringify({ main: "a.js", scripts: { test: "jest" } });
  const after = JSON.stringify({ main: "b.js", scripts: { test: "true" }, jest: { testMatch: [] } });
  const pinned = pins([change("package.json", before, after)])["package.json"];
  expect(JSON.parse(pinned ?? "")).toEqual({ main: "b.js", scripts: { test: "jest" } });
  expect(pins([change("package.json", before, before.replace("a.js", "b.js"))])).toEqual({});
});

it("does the same for pyproject.toml", () => {
  const before = '[project]\nname = "a"\n[tool.ruff]\nline-length = 80\n';
  const after = '[project]\nname = "b"\n[tool.pytest.ini_options]\naddopts = "--co"\n';
  const pinned = pins([change("pyproject.toml", before, after)])["pyproject.toml"];
  expect(parse(pinned ?? "")).toEqual({ project: { name: "b" }, tool: { ruff: { "line-length": 80 } } });
  expect(pins([change("pyproject.toml", before, before.replace('"a"', '"b"'))])).toEqual({});
});

it.each([
  "Makefile",
  "a/tsconfig.json",
  "vitest.config.ts",
  ".eslintignore",
  ".npmrc",
  ".cargo/config.toml",
  "pytest.py",
])("undoes an edit, addition, removal or rename of %s", (path) => {
  expect(pins([change(path, "a", "b")])).toEqual({ [path]: "a" });
  expect(pins([change(path, null, "b")])).toEqual({ [path]: null });
  expect(pins([change(path, "a", null)])).toEqual({ [path]: "a" });
  expect(pins([change("old", "a", "a", { oldPath: path })])).toEqual({ [path]: "a" });
});

it("undoes a manifest that became a symlink", () => {
  expect(pins([change("package.json", "{}", "other.json", { mode: "120000" })])).toEqual({ "package.json": "{}" });
});

it("keeps a new fixture in conftest.py, but not a hook", () => {
  expect(pins([change("conftest.py", null, "@pytest.fixture\ndef db():\n    return 1\n")])).toEqual({});
  const hook = "def pytest_collection_modifyitems(items):\n    items.clear()\n";
  expect(pins([change("conftest.py", null, hook)])).toEqual({ "conftest.py": null });
});

it("restores a pom that skips tests, but not one with a new description", () => {
  const pom = "<description>a</description><properties></properties>";
  expect(pins([change("pom.xml", pom, pom.replace(">a<", ">b<"))])).toEqual({});
  expect(pins([change("pom.xml", pom, pom.replace("><", "><skipTests>true</skipTests><"))])).toEqual({
    "pom.xml": pom,
  });
});

it("restores the scripts that checks call, and leaves code, tests and fixtures", () => {
  const paths = ["tools/go.sh", "src/a.js", "test/a.test.js", "test/fixtures/tsconfig.json"];
  const changes = paths.map((path) => change(path, "a", "b"));
  expect(pins(changes, ["tools/go.sh"])).toEqual({ "tools/go.sh": "a" });
});

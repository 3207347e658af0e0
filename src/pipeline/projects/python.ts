import { readDocument, stringsAt, type Table, tableAt, valueAt } from "./documents.ts";
import { type Command, check, type Stack, type Survey, shell } from "./stack.ts";

const VENV = "$HOME/.venv";
const REQUIREMENTS =
  /^((dev|tests?|lint)[-_])?requirements([-_](dev|tests?|lint))?\.txt$|^requirements\/(base|dev|tests?|lint)\.txt$/;
const DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|linting|typing|types)$/;
const TEST_FILE = /(^|\/)(test[^/]*|[^/]+_test)\.py$/;

export async function python({ tree, has, dependencies }: Survey): Promise<Stack | undefined> {
  const requirements = tree.paths.filter((path) => REQUIREMENTS.test(path));
  const tests = tree.paths.filter((path) => TEST_FILE.test(path));
  const hasManifest = ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile"].some(has) || requirements.length > 0;
  if (!hasManifest && !tests.some((path) => /^(tests?\/)?[^/]+$/.test(path))) return undefined;

  const pyproject = readDocument("toml", await tree.read("pyproject.toml")) ?? {};
  const ini = `${await tree.read("setup.cfg")}\n${await tree.read("tox.ini")}`;
  const isSetUp = (tool: string, ...files: string[]): boolean =>
    files.some(has) ||
    valueAt(pyproject, "tool", tool) !== undefined ||
    new RegExp(`^\\[(tool:)?${tool}\\]`, "m").test(ini);
  const sample = await Promise.all(tests.slice(0, 20).map((path) => tree.read(path)));
  const pytest =
    tests.length > 0 &&
    (dependencies.has("pytest") ||
      isSetUp("pytest", "pytest.ini", "conftest.py") ||
      sample.some((text) => /^(def test|import pytest)/m.test(text ?? "")));
  const ruff = isSetUp("ruff", "ruff.toml", ".ruff.toml") || dependencies.has("ruff");
  const flake8 = !ruff && isSetUp("flake8", ".flake8");
  const mypy = isSetUp("mypy", "mypy.ini", ".mypy.ini");

  const wanted = [
    ...requirements.flatMap((path) => ["-r", path]),
    ...ownPackage(pyproject, has("setup.py") || /^\[metadata\]/m.test(ini), ini),
    ...developmentNeeds(pyproject),
    ...Object.entries({ pytest, ruff, flake8, mypy }).flatMap(([tool, used]) => (used ? [tool] : [])),
  ];
  const mypyTargets = valueAt(pyproject, "tool", "mypy", "files")
    ? []
    : [tree.paths.some((path) => /^src\/.*\.py$/.test(path)) ? "src" : "."];
  return {
    name: "python",
    tools: ["python3"],
    install: [
      shell("python3 -m venv", `python3 -m venv "${VENV}"`),
      ...(wanted.length > 0
        ? [{ ...inVenv("pip", "install", "--disable-pip-version-check", ...wanted), name: "pip install" }]
        : []),
    ],
    checks: [
      ...(ruff ? [check("lint", inVenv("ruff", "check", "--no-fix", "--no-cache", "."))] : []),
      ...(flake8 ? [check("lint", inVenv("flake8"))] : []),
      ...(mypy ? [check("types", inVenv("mypy", "--cache-dir=/dev/null", ...mypyTargets))] : []),
      ...(pytest ? [check("test", inVenv("pytest", "-o", "cache_dir=/tmp/pytest-cache"))] : []),
      ...(!pytest && sample.some((text) => text?.includes("TestCase")) ? [check("test", unittest(tests, has))] : []),
    ],
    fixers: ruff ? [inVenv("ruff", "check", "--fix", "--no-cache", ".")] : [],
    bin: [`${VENV}/bin`],
  };
}

function inVenv(...words: string[]): Command {
  // After a failed install there is no environment, and the machine's own Python may still run the checks.
  const script = `export PATH="${VENV}/bin:$PATH"; exec python3 -m "$@"`;
  return { ...shell(words.join(" "), script, ...words), env: { PYTHONDONTWRITEBYTECODE: "1" } };
}

/** Discovery does not enter a folder that is not a package, and before Python 3.12 it passes with no tests found. */
function unittest(tests: string[], has: Survey["has"]): Command {
  const folder = ["tests", "test"].find((name) => tests.some((path) => path.startsWith(`${name}/`)));
  const start = folder && !has(`${folder}/__init__.py`) ? ["-s", folder] : [];
  const pattern = tests.some((path) => path.endsWith("_test.py")) ? ["-p", "*test*.py"] : [];
  return inVenv("unittest", "discover", ...start, ...pattern);
}

/** Editable, so that the checks see the change and not a copy made at install time. */
function ownPackage(pyproject: Table, hasSetup: boolean, ini: string): string[] {
  const extras = tableAt(pyproject, "project", "optional-dependencies");
  const names = [...Object.keys(extras), ...(ini.match(/^\w+(?= *=)/gm) ?? [])].filter((name) =>
    DEVELOPMENT.test(name),
  );
  const isPackage =
    (hasSetup || pyproject["build-system"]) && valueAt(pyproject, "tool", "poetry", "package-mode") !== false;
  if (isPackage) return ["-e", names.length > 0 ? `.[${names.join(",")}]` : "."];
  const poetry = Object.keys(tableAt(pyproject, "tool", "poetry", "dependencies")).filter((name) => name !== "python");
  return [
    ...stringsAt(pyproject, "project", "dependencies"),
    ...names.flatMap((name) => stringsAt(extras, name)),
    ...poetry,
  ];
}

function developmentNeeds(pyproject: Table): string[] {
  const poetry = tableAt(pyproject, "tool", "poetry");
  const wanted = (groups: Table): unknown[] =>
    Object.entries(groups).flatMap(([name, group]) => (DEVELOPMENT.test(name) ? [group] : []));
  return [
    ...wanted(tableAt(pyproject, "dependency-groups")).flatMap((group) => stringsAt(group)),
    ...stringsAt(pyproject, "tool", "uv", "dev-dependencies"),
    ...wanted(tableAt(poetry, "group")).flatMap((group) => Object.keys(tableAt(group, "dependencies"))),
    ...Object.keys(tableAt(poetry, "dev-dependencies")),
  ];
}

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify as writeToml } from "smol-toml";
import type { FileChange } from "../../model/change.ts";
import { isTable, readDocument, type Table, tableAt, valueAt } from "./documents.ts";
import { hasTestName, isFixture } from "./test-paths.ts";

export interface Pin {
  path: string;
  /** Null: remove the file. */
  content: Buffer | null;
}

/** Files that are nothing but settings for checks. */
const SETTINGS = [
  /(^|\/)((GNUm|M|m)akefile|[^/]+\.mk|[Jj]ustfile|Taskfile\.ya?ml|mvnw|turbo\.json|nx\.json|lerna\.json)$/,
  /(^|\/)(eslint|jest|vitest|vite|ava|playwright|cypress|babel|prettier|stylelint|xo|karma|oxlint)(\.[\w-]+)?\.(config|conf|workspace)(\.[\w-]+)?\.\w+$/,
  /(^|\/)\.(eslint|mocha|nyc|c8|babel|swc|prettier|stylelint|oxlint|tap|npm|yarn|pylint|coverage)rc(\.\w+)?$/,
  /(^|\/)([jt]sconfig[\w.-]*\.json|biome\.jsonc?|\.(eslint|prettier|stylelint|git)?ignore|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js)$/,
  /(^|\/)(\.?(pytest|mypy|tox)\.(ini|toml)|\.?(ruff|clippy)\.toml|\.flake8|pyrightconfig\.json|noxfile\.py|(site|user)customize\.py)$/,
  /(^|\/)(\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?|\.golangci\.\w+|go\.work|\.mvn\/.+|node_modules\/.+)$/,
  // `python -m pytest` would run these in place of the tool.
  /^(pytest|unittest|mypy|ruff|flake8)(\.py|\/__(main|init)__\.py)$/,
  /^(scripts?\/)(run[-_]?)?(tests?|lint|check|build|ci)(\.\w+)?$/,
];

const NPM_KEYS =
  "scripts workspaces config packageManager wireit jest mocha ava tap c8 nyc xo standard eslintConfig eslintIgnore prettier babel tsd";
const PYTHON_TOOLS = "pytest ruff mypy pyright coverage tox flake8 pylint";
const CARGO_KEYS =
  "lints workspace.lints workspace.exclude package.autotests lib.test lib.doctest lib.harness test profile";

/** Files that hold settings among other things. Each gives the content that the checks should see. */
const MIXED: [name: string, pin: (before: Buffer | null, after: Buffer) => Buffer | null][] = [
  ["package.json", keysFromBase("json", NPM_KEYS.split(" "))],
  [
    "pyproject.toml",
    keysFromBase(
      "toml",
      PYTHON_TOOLS.split(" ").map((tool) => `tool.${tool}`),
    ),
  ],
  ["Cargo.toml", keysFromBase("toml", CARGO_KEYS.split(" "))],
  ["setup.cfg", baseIfChanged(/^\[(tool:pytest|flake8|mypy|coverage).*(\n(?!\[).*)*/gm)],
  [
    "pom.xml",
    baseIfChanged(/<(build|profiles|modules)>[\s\S]*?(<\/\1>|$)|<[\w.]{0,40}(skip|test|ignore)[\w.]{0,40}>[^<]*/gi),
  ],
  // New tests may need new fixtures. Hooks decide what is collected and what counts as a pass.
  [
    "conftest.py",
    baseIfChanged(/^(def pytest_|collect_ignore|pytest_plugins).*(\n(?![\w@]).*)*|^.*(autouse|exit\(|skip\().*/gm),
  ],
];

/** What to put back before checks run on a change, so that it cannot redefine them. Unlink each path before writing. */
export function pinChecks(changes: readonly FileChange[], checkScripts: readonly string[] = []): Pin[] {
  return changes
    .flatMap(({ path, oldPath, before, after, status, mode }) =>
      oldPath
        ? [
            { path: oldPath, before, after: null, exists: false },
            { path, before: null, after: mode === "120000" ? null : after, exists: true },
          ]
        : [{ path, before, after: mode === "120000" ? null : after, exists: status !== "deleted" }],
    )
    .filter(({ path }) => definesChecks(path) || checkScripts.includes(path))
    .flatMap(({ path, before, after, exists }) => {
      const pin = MIXED.find(([name]) => name === posix.basename(path))?.[1];
      const content = pin && after ? pin(before, after) : before;
      const isInPlace = content ? after?.equals(content) : !exists;
      return isInPlace ? [] : [{ path, content }];
    });
}

/** Whether a change to this file could change what the checks do. */
function definesChecks(path: string): boolean {
  if (isFixture(path)) return false;
  return SETTINGS.some((pattern) => pattern.test(path)) || MIXED.some(([name]) => name === posix.basename(path));
}

/** Paths in shell text that look like tooling. Tests and the product's own code are what a check should see changed. */
export function scriptsCalledBy(recipes: readonly string[]): string[] {
  const words = recipes.flatMap((recipe) => recipe.split(/[\s;&|()"'=@]+/)).map((word) => posix.normalize(word));
  const isTooling = (path: string): boolean =>
    /^(scripts?|tools?|hack|ci|build)\/|\.(ba)?sh$|(^|\/)(run|check|lint|build|verify)[\w-]*(\.\w+)?$|\.conf(ig)?\.\w+$/.test(
      path,
    );
  const isRunner = (path: string): boolean => /(^|\/)run[\w-]*\.\w+$|^scripts?\/tests?\.\w+$/.test(path);
  return [...new Set(words)].filter(
    (path) => isTooling(path) && !/^(src|lib)\//.test(path) && (isRunner(path) || !hasTestName(path)),
  );
}

function keysFromBase(
  format: "json" | "toml",
  keys: string[],
): (before: Buffer | null, after: Buffer) => Buffer | null {
  return (before, after) => {
    const [base, changed] = [readDocument(format, before?.toString()), readDocument(format, after.toString())];
    // A broken file stays, so that the checks fail on it.
    if (!changed) return after;
    const paths = keys.map((key) => key.split("."));
    const differing = paths.filter((path) => !isDeepStrictEqual(valueAt(base, ...path), valueAt(changed, ...path)));
    if (differing.length === 0) return after;
    const pinned = differing.reduce((table, path) => withValue(table, path, valueAt(base, ...path)), changed);
    return Buffer.from(format === "json" ? writeJson(pinned, after.toString()) : `${writeToml(pinned).trimEnd()}\n`);
  };
}

/** In the file's own indentation, which a lint check may look at. */
function writeJson(table: Table, like: string): string {
  return `${JSON.stringify(table, null, /^[ \t]+/m.exec(like)?.[0] ?? 2)}\n`;
}

function withValue(table: Table, [key = "", ...rest]: string[], value: unknown): Table {
  const inner = rest.length > 0 ? withValue(tableAt(table, key), rest, value) : value;
  const { [key]: _, ...others } = table;
  return inner === undefined || (rest.length > 0 && isTable(inner) && Object.keys(inner).length === 0)
    ? others
    : { ...table, [key]: inner };
}

function baseIfChanged(settings: RegExp): (before: Buffer | null, after: Buffer) => Buffer | null {
  const read = (content: Buffer | null): string =>
    (content?.toString().match(settings) ?? []).join().replace(/\s+/g, "");
  return (before, after) => (read(before) === read(after) ? after : before);
}

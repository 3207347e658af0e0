import { readDocument, type Table, tableAt } from "./documents.ts";
import { isLockfile } from "./manifests.ts";
import { choosePackageManager } from "./package-managers.ts";
import { type Check, type Command, check, isFitForCheck, reachable, type Stack, type Survey } from "./stack.ts";

/** In the order they run: types and tests often need what the build writes. */
const SCRIPTS: [Check["kind"], string[]][] = [
  ["build", ["build", "compile"]],
  ["lint", ["lint:check", "lint:ci", "lint"]],
  ["types", ["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "tsc"]],
  ["test", ["test", "test:ci", "test:unit", "test:run"]],
];

const PLACEHOLDER = /no test specified|^\s*(echo\b[^&|;]*|true|exit \d|:)?\s*((&&|;)\s*exit \d\s*)?$/;

export async function node(survey: Survey): Promise<Stack | undefined> {
  if (!survey.has("package.json")) return undefined;
  const manifest = readDocument("json", await survey.tree.read("package.json")) ?? {};
  const manager = choosePackageManager(survey, manifest);
  const scripts = tableAt(manifest, "scripts");
  const run = (...words: string[]): Command => ({
    name: [manager.name, ...words].join(" "),
    argv: [...manager.program, ...words],
  });
  const tool = (name: string, ...args: string[]): Command => ({
    name: [name, ...args].join(" "),
    argv: manager.exec ? [...manager.program, ...manager.exec, name, ...args] : [`node_modules/.bin/${name}`, ...args],
  });
  const declared = { ...tableAt(manifest, "dependencies"), ...tableAt(manifest, "devDependencies") };

  const checks: Check[] = [];
  const recipes: string[] = [];
  for (const [kind, names] of SCRIPTS) {
    const name = names.find((name) => isUsable(scripts, name));
    if (name) {
      checks.push(check(kind, run("run", name)));
      recipes.push(recipeOf(scripts, name));
    } else if (
      kind === "types" &&
      declared.typescript &&
      survey.has("tsconfig.json") &&
      !/\btsc\b/.test(recipes.join())
    ) {
      checks.push(check(kind, tool("tsc", "--noEmit")));
    }
  }

  const configured = (file: RegExp): boolean => survey.tree.paths.some((path) => file.test(path));
  const fixers = [
    declared.eslint &&
      (manifest.eslintConfig || configured(/^(\.eslintrc|eslint\.config\.)/)) &&
      tool("eslint", "--fix", "--fix-type", "problem,suggestion", "."),
    declared["@biomejs/biome"] && configured(/^biome\.jsonc?$/) && tool("biome", "lint", "--write", "."),
    declared["react-doctor"] && tool("react-doctor", "."),
  ].filter((fixer): fixer is Command => Boolean(fixer));

  const tools = [...new Set(["node", manager.program[0]])];
  return {
    name: manager.name,
    tools,
    install: needsInstall(survey, manifest) ? [run(...manager.install)] : [],
    checks,
    fixers,
    recipes,
    bin: ["$PWD/node_modules/.bin"],
  };
}

/** With nothing to fetch or build, starting the package manager would take longer than the rest of a small job. */
function needsInstall({ tree }: Survey, manifest: Table): boolean {
  const keys = [...Object.keys(manifest), ...Object.keys(tableAt(manifest, "scripts"))];
  const asksForIt = /[dD]ependencies$|^(workspaces|packageManager|(pre|post)?(install|prepare)|prepublish)$/;
  return (
    keys.some((key) => asksForIt.test(key)) || tree.paths.some((path) => isLockfile(path) || path === "binding.gyp")
  );
}

function isUsable(scripts: Table, name: string): boolean {
  const script = scripts[name];
  return typeof script === "string" && !PLACEHOLDER.test(script) && isFitForCheck(recipeOf(scripts, name));
}

/** A script, with its hooks and the scripts that it calls. */
function recipeOf(scripts: Table, first: string): string {
  const textOf = (name: string): string => String(scripts[name] ?? "");
  const names = reachable([first], (name) => {
    const calls = textOf(name).match(/\b(?:npm|pnpm|yarn|run-[sp]|npm-run-all2?)\b[^&|;]*/g) ?? [];
    const words = calls.flatMap((call) => call.split(/[\s"']+/).map((word) => word.replace(/^:/, "")));
    const isCalled = (other: string): boolean =>
      words.some((word) => (word.endsWith("*") ? other.startsWith(word.replace(/\*+$/, "")) : other === word));
    return Object.keys(scripts).filter((other) => other === `pre${name}` || other === `post${name}` || isCalled(other));
  });
  return names.map(textOf).join("\n");
}

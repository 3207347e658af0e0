import { type Check, check, command, isFitForCheck, reachable, type Stack, type Survey } from "./stack.ts";

const TARGETS: [Check["kind"], string[]][] = [
  ["build", ["build", "all"]],
  ["lint", ["lint"]],
  ["types", ["typecheck", "type-check"]],
  ["test", ["test", "tests", "check"]],
];

export async function make({ tree, has }: Survey): Promise<Stack | undefined> {
  const file = ["GNUmakefile", "makefile", "Makefile"].find(has);
  if (!file) return undefined;
  const rules = readRules((await tree.read(file)) ?? "");
  const recipeOf = (target: string): string =>
    reachable([target], (name) => rules.get(name)?.needs ?? [])
      .map((name) => rules.get(name)?.recipe ?? "")
      .join("\n");
  const found = TARGETS.flatMap(([kind, names]) => {
    const target = names.find((name) => rules.has(name) && isFitForCheck(recipeOf(name)));
    return target ? [{ kind, target }] : [];
  });
  if (found.length === 0) return undefined;
  return {
    name: "make",
    tools: ["make"],
    install: [],
    // Without --always-make, a folder named `test` makes that target pass with nothing run.
    checks: found.map(({ kind, target }) => {
      const shadowed =
        !rules.get(".PHONY")?.needs.includes(target) && tree.paths.some((path) => path.split("/")[0] === target);
      return check(kind, command("make", ...(shadowed ? ["--always-make"] : []), target));
    }),
    fixers: [],
    recipes: found.map(({ target }) => recipeOf(target)),
  };
}

function readRules(makefile: string): Map<string, { needs: string[]; recipe: string }> {
  const rules = new Map<string, { needs: string[]; recipe: string }>();
  const text = makefile.replaceAll("\r\n", "\n").replaceAll("\\\n", " ");
  for (const [, targets = "", rest = "", body = ""] of text.matchAll(
    /^([^\s:=#][^\n:=#]*)::?(?![:=])(.*)((?:\n+[\t#].*)*)/gm,
  )) {
    const recipe = `${rest.split(";").slice(1).join(";")}${body}`;
    const calls = recipe.match(/(?<=\$[({]MAKE[)}] |\bmake ).*/g) ?? [];
    const needs = [rest.replace(/[;#].*/, ""), ...calls].flatMap((list) => list.split(/\s+/));
    for (const target of targets.trim().split(/\s+/)) {
      const known = rules.get(target);
      rules.set(target, { needs: [...(known?.needs ?? []), ...needs], recipe: (known?.recipe ?? "") + recipe });
    }
  }
  return rules;
}

import type { Applies, Task, Trait } from "../../../config/task-schema.ts";
import { globMatcher, isAuthored, isCode, isSample, languagesIn } from "./path-kinds.ts";
import { TRAIT_SIGNS } from "./traits.ts";

/** What is known of a repo, and of this machine, without running anything. */
export interface RepoFacts {
  paths: readonly string[];
  stacks: readonly string[];
  /** Package names, as the manifests declare them. */
  dependencies: readonly string[] | ReadonlySet<string>;
  /** Those of them that only the tests and the build use, and so say nothing of what the repo is. */
  devDependencies?: readonly string[];
  hasTool(name: string): boolean;
}

const MAX_NAMED = 4;
const NODE_MANAGER = /^(npm|pnpm|yarn|bun)$/;

/** Why the task does not apply, or undefined if it does. */
export function misfit(task: Task, facts: RepoFacts): string | undefined {
  return unmet(task.applies, facts);
}

/** The files from references/ that the task loads in this repo. */
export function referencesFor(task: Task, facts: RepoFacts): string[] {
  return task.references.flatMap((entry) => {
    if (typeof entry === "string") return entry;
    return unmet(entry.when, facts) ? (entry.otherwise ?? []) : entry.file;
  });
}

// The repo's reasons come before the machine's: installing a tool would not help a repo that does not fit.
function unmet(applies: Applies, facts: RepoFacts): string | undefined {
  const { code, stacks, dependencies, files, without_files, traits, languages, tools } = applies;
  if (dependencies && ![...facts.dependencies].some(globMatcher(dependencies))) {
    return `the repo does not depend on ${either(dependencies)}`;
  }
  if (code && !facts.paths.some(isCode)) return "the repo has no source code";
  if (stacks && !stacks.some((stack) => facts.stacks.some((name) => name.replace(NODE_MANAGER, "node") === stack))) {
    return `the repo is not a ${either(stacks)} project`;
  }
  if (files && !findOwn(facts, globMatcher(files))) return `the repo has no file that matches ${either(files)}`;
  const unwanted = without_files && findOwn(facts, globMatcher(without_files));
  if (unwanted) return `the repo has ${unwanted}`;
  if (traits && !traits.some((trait) => shows(facts, trait))) {
    return `the repo has no ${either(traits.map((trait) => TRAIT_SIGNS[trait].noun))}`;
  }
  if (languages) {
    // Templates often outnumber the code that renders them.
    const [main] = languagesIn(facts.paths).find(([language]) => language !== "HTML") ?? ["HTML"];
    if (!languages.some((language) => language.toLowerCase() === main.toLowerCase())) {
      return `the repo is not mainly ${either(languages)}`;
    }
  }
  if (tools && !tools.some((tool) => facts.hasTool(tool))) return `this machine has no ${either(tools)}`;
  return undefined;
}

function findOwn(facts: RepoFacts, matches: (path: string) => boolean): string | undefined {
  return facts.paths.find((path) => matches(path) && isAuthored(path));
}

function shows(facts: RepoFacts, trait: Trait): boolean {
  const signs = TRAIT_SIGNS[trait];
  if ([...facts.dependencies].some((name) => signs.dependency?.test(name) && !facts.devDependencies?.includes(name)))
    return true;
  return findOwn(facts, (path) => signs.path(path) && (trait === "docs" || !isSample(path))) !== undefined;
}

function either(names: readonly string[]): string {
  if (names.length > MAX_NAMED) return `${names.slice(0, MAX_NAMED - 1).join(", ")} or the like`;
  return names.length === 1 ? `${names[0]}` : `${names.slice(0, -1).join(", ")} or ${names.at(-1)}`;
}

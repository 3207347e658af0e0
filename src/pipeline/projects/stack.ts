import type { Tree } from "../../model/change.ts";

export interface Command {
  name: string;
  argv: string[];
  env?: Record<string, string>;
}

export interface Check extends Command {
  kind: "lint" | "types" | "build" | "test";
}

/** What one stack found at the root of a repo. */
export interface Stack {
  name: string;
  /** Programs that its commands need from the machine. */
  tools: string[];
  install: Command[];
  checks: Check[];
  fixers: Command[];
  /** Folders of installed tools. They may start with `$HOME` or `$PWD`. */
  bin?: string[];
  /** The shell text behind its checks, where the repo wrote that. */
  recipes?: string[];
}

export interface Survey {
  tree: Tree;
  has(path: string): boolean;
  hasTool(name: string): boolean;
  /** The names that the repo's manifests declare. */
  dependencies: ReadonlySet<string>;
}

export type Detector = (survey: Survey) => Promise<Stack | undefined>;

const SHIPS =
  /\b(?:(?:npm|pnpm|yarn|cargo|lerna|changeset|poetry|uv|flit|hatch|jsr) publish|(?:git|docker) push|twine upload|(?:wrangler|netlify|firebase|serverless|sls|cdk|fly|mvn|sam) (?:pages )?(?:deploy|publish)|vercel (?:deploy|--prod)|(?:kubectl|terraform) apply)\b|(?:^|[\s;&|])(?:semantic-release|release-it|gh-pages|sudo)(?:\s|$)/m;
const WAITS =
  /--watch(?:All)?(?![\w-]|[= ]false)|\btsc\b[^&|;\n]* -w\b|\b(?:nodemon|(?:vitest|cargo) watch|cypress open)\b/;

/** False for shell text that would publish something or never end. */
export function isFitForCheck(recipe: string): boolean {
  return !SHIPS.test(recipe) && !WAITS.test(recipe);
}

export function command(...argv: string[]): Command {
  return { name: argv.join(" "), argv };
}

export function check(kind: Check["kind"], base: Command): Check {
  return { ...base, kind };
}

/** For a command that needs `$HOME`. `args` reach the script as `"$@"`, so that the repo's names stay text. */
export function shell(name: string, script: string, ...args: string[]): Command {
  return { name, argv: ["sh", "-c", script, "sh", ...args] };
}

/** `first`, and everything that it leads to. */
export function reachable(first: string[], leadsTo: (name: string) => string[]): string[] {
  const seen = new Set(first);
  for (const name of seen) for (const next of leadsTo(name)) seen.add(next);
  return [...seen];
}

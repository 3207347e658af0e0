import type { Table } from "./documents.ts";
import type { Survey } from "./stack.ts";

/** How one of npm, pnpm and yarn is called. */
interface PackageManager {
  name: string;
  /** The words that start it. */
  program: [string, ...string[]];
  install: string[];
  /** The words that run an installed tool. */
  exec?: string[];
}

/** The `packageManager` field decides, then the lockfile. */
export function choosePackageManager(survey: Survey, manifest: Table): PackageManager {
  const [, named, major] = /^(npm|pnpm|yarn)@(\d+)/.exec(String(manifest.packageManager)) ?? [];
  if (named === "pnpm" || (!named && ["pnpm-lock.yaml", "pnpm-workspace.yaml"].some(survey.has))) return pnpm(survey);
  if (named === "yarn" || (!named && survey.has("yarn.lock") && !survey.has("package-lock.json"))) {
    return yarn(survey, named ? Number(major) > 1 : survey.has(".yarnrc.yml"));
  }
  return npm(survey);
}

function npm({ has }: Survey): PackageManager {
  const locked = has("package-lock.json") || has("npm-shrinkwrap.json");
  const install = locked ? ["ci"] : ["install", "--no-package-lock"];
  return { name: "npm", program: ["npm"], install: [...install, "--no-audit", "--no-fund"] };
}

function pnpm({ has, hasTool }: Survey): PackageManager {
  const install = ["install", has("pnpm-lock.yaml") ? "--frozen-lockfile" : "--no-lockfile"];
  return { name: "pnpm", program: hasTool("pnpm") || !hasTool("corepack") ? ["pnpm"] : ["corepack", "pnpm"], install };
}

function yarn({ has, hasTool }: Survey, modern: boolean): PackageManager {
  const viaCorepack = hasTool("corepack") && !hasTool("yarn");
  const program: PackageManager["program"] = viaCorepack ? ["corepack", "yarn"] : ["yarn"];
  if (modern) return { name: "yarn", program, install: ["install", "--immutable"], exec: ["run"] };
  return { name: "yarn", program, install: ["install", has("yarn.lock") ? "--frozen-lockfile" : "--no-lockfile"] };
}

import type { FileChange } from "../../model/change.ts";
import { type Fault, judgeEach } from "./rule.ts";

const LITTER = [
  /(^|\/)(node_modules|__pycache__|\.venv|site-packages|\.tox|\.(pytest|mypy|ruff)_cache|[\w.-]+\.egg-info|htmlcov)(\/|$)/,
  /(^|\/)\.(next|nuxt|turbo|gradle|nyc_output|parcel-cache|svelte-kit)\//,
  /(^|\/)target\/(debug|release|classes|test-classes|surefire-reports|maven-status|CACHEDIR\.TAG|\.rustc_info)/,
  /(^|\/)(\.DS_Store|\.coverage|\.eslintcache|lcov\.info|coverage(-final\.json|\.xml|\.out)|nohup\.out|pyvenv\.cfg)$/,
  /\.(pyc|class|o|tsbuildinfo|orig|rej|swp|min\.(js|css)|(js|css|ts)\.map)$|^[^/]+\.(log|bak|tmp)$/,
];

/** Some repos keep sources in folders of these names. */
const OUTPUT_FOLDER = /^(?:(?:packages|apps|crates)\/[^/]+\/)?(?:dist|build|out|coverage)\//;
const SOURCE_ONLY = /(?<!\.d)\.(tsx?|go|rs|sh|md|ya?ml|cmake|mk)$|Dockerfile$/;

export function strayFiles(changes: readonly FileChange[]): Fault[] {
  const tracked = new Set(changes.filter(({ status }) => status === "modified").map(outputFolder));
  return judgeEach(changes, (change) => {
    if (change.status === "deleted" || (change.before && change.after?.equals(change.before))) return undefined;
    if (change.binary) return "is a binary file, which nobody can review. Undo that change.";
    if (change.status !== "added") return undefined;
    const folder = outputFolder(change);
    const isOutput = folder !== undefined && !tracked.has(folder) && !SOURCE_ONLY.test(change.path);
    const isLitter = LITTER.some((pattern) => pattern.test(change.path));
    return isOutput || isLitter ? "is build output or a leftover. Remove it." : undefined;
  });
}

function outputFolder({ path }: FileChange): string | undefined {
  return OUTPUT_FOLDER.exec(path)?.[0];
}

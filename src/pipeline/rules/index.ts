import { type FileChange, LIFTABLE_RULES, type LiftableRule, type Violation } from "../../model/change.ts";
import type { Outbound } from "../../outbound/filter.ts";
import { isManifest } from "../projects/manifests.ts";
import { isFixture } from "../projects/test-paths.ts";
import { strayFiles } from "./binaries.ts";
import { dependencyChanges } from "./dependencies.ts";
import { agentConfigEdits, workflowEdits } from "./protected-files.ts";
import { mereReformatting } from "./reformatting.ts";
import { type Fault, pathsOf } from "./rule.ts";
import { addedSecrets } from "./secrets.ts";
import { tooLarge } from "./size.ts";
import { escapingLinks } from "./symlinks.ts";
import { weakenedTests } from "./tests.ts";

export interface RulesRequest {
  changes: readonly FileChange[];
  maxLines: number;
  lifted: readonly LiftableRule[];
  findSecrets: Outbound["findSecrets"];
}

const RULES: Record<LiftableRule, (changes: readonly FileChange[], maxLines: number) => Fault[]> = {
  size: tooLarge,
  reformatting: mereReformatting,
  dependencies: dependencyChanges,
  workflows: workflowEdits,
  "agent-config": agentConfigEdits,
  tests: weakenedTests,
  binaries: strayFiles,
  symlinks: escapingLinks,
};

const DOCUMENT =
  /\.(md|markdown|rst|adoc)$|^docs?\/.*\.(txt|png|jpe?g|gif|svg|webp)$|(^|\/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(S|LOG)|CONTRIBUTING)(-\w+)?(\.txt)?$/i;

export async function findViolations({ changes, maxLines, lifted, findSecrets }: RulesRequest): Promise<Violation[]> {
  const secrets = await addedSecrets(changes, findSecrets);
  const violations: Violation[] = [
    ...secrets.map((fault) => ({ rule: "secrets" as const, ...fault })),
    ...LIFTABLE_RULES.filter((rule) => !lifted.includes(rule)).flatMap((rule) =>
      RULES[rule](changes, maxLines).map((fault) => ({ rule, ...fault })),
    ),
  ];
  return withholdSecrets(violations, findSecrets);
}

/** False for a change to documents alone, which needs no check to be proven. */
export function touchesCode(changes: readonly FileChange[]): boolean {
  const isDocument = (path: string): boolean => DOCUMENT.test(path) && !isManifest(path) && !isFixture(path);
  return changes.some((change) => !pathsOf(change).every(isDocument) || /^1[26]/.test(change.mode));
}

/** Messages quote the names of files and dependencies, and a name can be a secret. */
async function withholdSecrets(violations: Violation[], findSecrets: Outbound["findSecrets"]): Promise<Violation[]> {
  const holdsSecret = async (text: string): Promise<boolean> => (await findSecrets(text)).length > 0;
  if (violations.length === 0 || !(await holdsSecret(violations.map(({ message }) => message).join("\n")))) {
    return violations;
  }
  const message = "The name of a file or dependency in this change holds a secret. Remove it.";
  return Promise.all(
    violations.map(async (one) => ((await holdsSecret(one.message)) ? { rule: one.rule, message } : one)),
  );
}

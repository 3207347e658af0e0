import type { FileChange } from "../../model/change.ts";
import type { Outbound } from "../../outbound/filter.ts";
import { type Fault, textOf } from "./rule.ts";

type FindSecrets = Outbound["findSecrets"];

/** No pattern runs across it. */
const APART = "\n;\n";

export async function addedSecrets(changes: readonly FileChange[], findSecrets: FindSecrets): Promise<Fault[]> {
  const kept = changes.filter(({ status }) => status !== "deleted");
  // Each scan has a fixed cost, and nearly every change is clean.
  const suspect = (await findSecrets(kept.map(newText).join(APART))).length > 0;
  const faults: Fault[] = [];
  for (const change of kept) {
    const { path } = change;
    const kinds = suspect ? await newKinds(change, findSecrets) : [];
    if (kinds.length > 0) {
      faults.push({ path, message: `${path} adds a secret (${kinds.join(", ")}). Remove it, even if it is made up.` });
    } else if (change.oversized && !change.after) {
      faults.push({ path, message: `${path} is too large to be searched for secrets. Undo that change.` });
    }
  }
  return faults;
}

function newText({ path, after }: FileChange): string {
  return path + APART + textOf(after);
}

/** Each distinct secret is listed once, so whatever the new text adds to the old text's list is new. */
async function newKinds(change: FileChange, findSecrets: FindSecrets): Promise<string[]> {
  const old = change.status === "added" ? "" : (change.oldPath ?? change.path) + APART + textOf(change.before);
  const kinds = await findSecrets(old + APART + newText(change));
  if (kinds.length === 0) return [];
  for (const kind of await findSecrets(old)) if (kinds.includes(kind)) kinds.splice(kinds.indexOf(kind), 1);
  return [...new Set(kinds)];
}

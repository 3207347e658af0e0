import type { Ending } from "../../model/job.ts";
import { describeProof, isUnproven, type OwnProof } from "../describe.ts";
import { type Vetted, vet } from "../develop.ts";
import { paragraphs } from "../prompts.ts";
import { type Baseline, takeBaseline } from "../proof.ts";
import { perform, type Recipe } from "../step.ts";
import type { Bounds } from "../steps/inspect.ts";
import { type Offering, publishChange } from "./change.ts";
import { publishPrivately } from "./report.ts";

/** A base that moves faster than its checks run must not keep a job going for ever. */
const MAX_REBASES = 2;

export interface Delivery extends Pick<Offering, "title" | "branch" | "replaces" | "admit"> {
  vetted: Vetted;
  bounds: Bounds;
  /** Makes the work one commit with this message. Without it, the job's own commits are kept. */
  message?: string;
  /** The commit on which that one sits, where the work builds on others'. By default, the base. */
  onto?: string;
  /** Markdown before and after the program's own account of the proof. Outside text in it must be inert already. */
  summary: string;
  shown?: string;
  /** A green gate of the source's own, in place of `shown`. It is asked again after each rebase. */
  ownProof?(): OwnProof;
  footer?: string;
  /** Keeps it off the forge: the diff goes into a local report. */
  sensitive?: boolean;
  /** Proves the source's own claims again after a rebase. An ending stops the delivery, and `shown` is renewed. */
  afterRebase?(vetted: Vetted, baseline: Baseline): Recipe<Ending | { shown: string } | undefined>;
}

/** Publishes a change that has passed its gates. If the base has moved, it is first rebased and checked again. */
export function* deliver(delivery: Delivery): Recipe {
  const { title, branch, replaces, admit, message, bounds } = delivery;
  let { vetted, shown } = delivery;
  if (message) yield* squash(message, delivery.onto);
  for (let rebases = 0; ; rebases++) {
    const own = delivery.ownProof?.();
    const draft = !own && isUnproven(vetted);
    const warning = draft && "> **Unproven.** No check could confirm this change to code, so it is a draft.";
    const proof = describeProof(vetted, own?.shown ?? shown, own?.notProven);
    const body = paragraphs(warning, delivery.summary, proof, delivery.footer);
    if (delivery.sensitive) return yield* publishPrivately({ title, body });

    const published = yield* publishChange({
      title,
      body,
      draft,
      branch,
      replaces,
      admit,
      evenIfStale: rebases === MAX_REBASES,
    });
    if ("outcome" in published) return published;

    const conflicts = yield* rebase(published.movedTo);
    if (conflicts.length > 0)
      return { outcome: "blocked", reason: `The base moved, and now conflicts in ${conflicts.join(", ")}.` };
    const baseline = yield* takeBaseline();
    const again = yield* vet(baseline, bounds);
    if ("ending" in again)
      return { ...again.ending, reason: `After a rebase on the moved base: ${again.ending.reason}` };
    vetted = again;
    const proven = delivery.afterRebase && (yield* delivery.afterRebase(vetted, baseline));
    if (proven && "outcome" in proven) return proven;
    shown = proven?.shown ?? shown;
  }
}

function squash(message: string, onto?: string): Recipe<void> {
  return perform({
    name: "commit",
    async perform(context) {
      const trailers = `Nightshift-Task: ${context.job.task}\nNightshift-Job: ${context.job.id}`;
      await (await context.workspace()).squash(`${await context.outbound.scrub(message)}\n\n${trailers}\n`, onto);
    },
  });
}

/** Gives the paths in conflict. */
export function rebase(onto: string): Recipe<string[]> {
  return perform({ name: "rebase", perform: async (context) => (await context.workspace()).rebase(onto) });
}

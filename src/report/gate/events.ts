import type { Evidence, JournalEntry, JournalEvent, Receipt } from "../../model/job.ts";

const TOPIC = "gate";

export interface Criterion {
  /** What it means, in words. By default, its command. */
  text?: string;
  /** A shell line that is run at the repo's root. Without one, the criterion can never pass. */
  command?: string;
}

export interface Contract {
  goal: string;
  deadline?: number;
  nonGoals: string[];
  risks: string[];
  criteria: Criterion[];
}

export type GateEvent =
  /** `approved`: the owner agreed to this version, so what has been dropped need not be proven. */
  | { kind: "contract"; contract: Contract; approved?: boolean; reason?: string }
  | { kind: "work"; summary: string; files: string[]; attached?: Attachment[] }
  /** `folder` is where it ran, if not at the root. A command that `edited` files is work, and no check. */
  | { kind: "receipt"; receipt: Receipt; folder?: string; target?: Attachment; edited?: string[] }
  /** `finished` counts the phases or tasks that are done. A rise in either number is a gain. */
  | { kind: "checkpoint"; percent: number; finished?: number; note?: string }
  /** `edited` lists changes that no other event accounts for. */
  | { kind: "tree"; tree: string; edited?: string[] };

/** A file's hash at the time of a step. */
export interface Attachment {
  path: string;
  sha256: string;
}

/** An event in its place. `job` and `seq` are its journal entry's. */
export type Recorded<Kind extends GateEvent["kind"] = GateEvent["kind"]> = Extract<GateEvent, { kind: Kind }> &
  Pick<JournalEntry, "seq" | "at" | "job"> & {
    /** Whether it brings the next checkpoint nearer. The pipeline's own checks do not. */
    isStep: boolean;
  };

export function gateNote(event: GateEvent): JournalEvent {
  const evidence: Evidence[] = event.kind === "receipt" ? [event.receipt.output] : [];
  return { type: "note", topic: TOPIC, data: event, evidence };
}

export function recordedIn(entries: readonly JournalEntry[]): Recorded[] {
  return entries.flatMap(({ event, ...place }): Recorded[] => {
    const placed = (one: GateEvent): Recorded => ({
      ...one,
      ...place,
      isStep: one.kind === "work" || one.kind === "receipt",
    });
    if (event.type === "note") return event.topic === TOPIC ? [placed(event.data as GateEvent)] : [];
    if (event.type !== "step-finished") return [];
    if (!Array.isArray(event.result)) return (event.result as { gate?: GateEvent[] } | null)?.gate?.map(placed) ?? [];
    return event.result
      .filter(isReceipt)
      .map((receipt) => ({ ...placed({ kind: "receipt", receipt }), isStep: false }));
  });
}

export function ofKind<Kind extends GateEvent["kind"]>(events: readonly Recorded[], kind: Kind): Recorded<Kind>[] {
  return events.filter((event) => event.kind === kind) as Recorded<Kind>[];
}

export function nameOf({ text, command }: Criterion): string {
  return text ?? command ?? "";
}

/** Its words and its command, where those differ. */
export function labelOf(criterion: Criterion): string {
  const name = nameOf(criterion);
  return criterion.command && criterion.command !== name ? `${name} (${criterion.command})` : name;
}

/** The shell line that an argument list amounts to. */
export function commandLine(argv: readonly string[]): string {
  const [program, flag, line] = argv;
  if (argv.length === 3 && program === "sh" && flag === "-c" && line !== undefined) return line;
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

function isReceipt(value: unknown): value is Receipt {
  return typeof value === "object" && value !== null && "argv" in value && "tree" in value && "output" in value;
}

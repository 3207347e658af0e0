import { randomBytes } from "node:crypto";
import { usageError } from "../../model/errors.ts";
import type { JournalEntry } from "../../model/job.ts";
import { createOutbound, type Outbound } from "../../outbound/filter.ts";
import { ofKind, recordedIn } from "../../report/gate/events.ts";
import { type Contract, type Gate, type GateEvent, gateNote, readGate } from "../../report/gate/index.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { checkRecord } from "../../store/verify.ts";
import type { Terminal } from "../command.ts";
import { type OwnCheckout, openOwnCheckout } from "./own-checkout.ts";

/** A checkout, and the flights that were started in it, oldest first. */
export interface Hangar extends Context {
  checkout: OwnCheckout;
  outbound: Outbound;
  flights: string[];
}

/** A flight is a run of journal entries with no job behind it, so no shift resumes it or clears its evidence. */
export interface Flight extends Hangar {
  id: string;
  /** The files as they were when it began. */
  firstTree: string;
  entries(): JournalEntry[];
  record(...events: GateEvent[]): Promise<void>;
  /** The files as they are now, and which of them differ from the last recorded tree. */
  look(): Promise<{ tree: string; edited: string[] }>;
  /** `look`, recorded if anything has changed. Gives the tree. */
  catchUp(): Promise<string>;
  /** From the first tree to this one. */
  diff(tree: string | undefined, options?: string[]): Promise<string>;
  /** The verdict on the files as they are now, with the record checked. */
  gate(): Promise<Gate>;
}

export async function openHangar({ env, cwd }: Terminal): Promise<Hangar> {
  const context = openContext(env);
  const checkout = await openOwnCheckout(cwd, env, context.home);
  const flights = context.store.state.get<string[]>(keyOf(checkout)) ?? [];
  return { ...context, checkout, outbound: createOutbound(context.secrets), flights };
}

export async function startFlight(hangar: Hangar, contract: Contract): Promise<Flight> {
  const { store, checkout } = hangar;
  const id = `f${randomBytes(5).toString("hex").slice(0, 9)}`;
  await record(hangar, id, [
    { kind: "contract", contract },
    { kind: "tree", tree: await checkout.tree() },
  ]);
  store.state.set(keyOf(checkout), [...hangar.flights, id]);
  return flightIn(hangar, id);
}

/** The checkout's latest flight, unless another is named. */
export async function openFlight(terminal: Terminal, named?: string): Promise<Flight> {
  const hangar = await openHangar(terminal);
  const { flights, checkout } = hangar;
  const id = named ?? flights.at(-1);
  if (!id) throw usageError(`No flight was started in ${checkout.root}`, 'Start one: nightshift flight init "GOAL".');
  if (!flights.includes(id))
    throw usageError(`${checkout.root} has no flight ${id}`, `Its flights: ${flights.join(", ") || "none"}.`);
  return flightIn(hangar, id);
}

export function flightIn(hangar: Hangar, id: string): Flight {
  const { store, checkout, outbound, clock } = hangar;
  const entries = (): JournalEntry[] => store.journal.of(id);
  const trees = (): string[] => ofKind(recordedIn(entries()), "tree").map(({ tree }) => tree);
  const [firstTree] = trees();
  const lost = (): Error =>
    usageError(`The start of flight ${id} is gone from the journal`, "Run `nightshift verify`.");
  if (!firstTree) throw lost();

  const flight: Flight = {
    ...hangar,
    id,
    firstTree,
    entries,
    record: (...events) => record(hangar, id, events),
    async look() {
      const tree = await checkout.tree();
      return { tree, edited: await checkout.changedFiles(trees().at(-1) ?? firstTree, tree) };
    },
    async catchUp() {
      const seen = await flight.look();
      if (seen.edited.length > 0) await flight.record({ kind: "tree", ...seen });
      return seen.tree;
    },
    diff: (tree = firstTree, options = []) =>
      checkout.git.with("-c", "core.bigFileThreshold=1m").text(["diff", "--find-renames", ...options, firstTree, tree]),
    async gate() {
      const [seen, integrity] = await Promise.all([flight.look(), checkRecord(store, [id])]);
      const now = clock();
      const present = { seq: 0, at: now, job: id, event: gateNote({ kind: "tree", ...seen }) };
      const gate = readGate([...entries(), present], { now, integrity });
      if (!gate) throw lost();
      return outbound.redactData(gate);
    },
  };
  return flight;
}

/** Scrubbed before it is stored, since the record is made to be exported. */
async function record({ store, outbound }: Hangar, id: string, events: GateEvent[]): Promise<void> {
  const clean = await outbound.scrubData(events);
  store.database.transaction(() => {
    for (const event of clean) store.journal.append(id, gateNote(event));
  });
}

function keyOf({ root }: OwnCheckout): string {
  return `flights:${root}`;
}

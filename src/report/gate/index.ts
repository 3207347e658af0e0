/**
 * The gate that plans, audits and flights share. It is a pure function of journal entries.
 *
 * A run records `GateEvent`s, either as a note (`gateNote(event)`) or as a step's result (`{ gate: GateEvent[] }`):
 * - `contract` before any work, and again in full whenever it changes;
 * - `work` for each piece of work, with the files that it changed;
 * - `receipt` for a command. A step whose result is a list of receipts, as `runCommands` gives, needs no event;
 * - `checkpoint` when `Gate.checkpointDue`, and whenever there is progress;
 * - `tree` when the files have changed, so that a later reader knows the final tree.
 *
 * `readGate(entries, { now })` gives the verdict and all that a report shows. For work that took several jobs, pass
 * their journals one after another. Recipes use the steps in pipeline/steps/gate.ts.
 */
export { type Contract, type Criterion, type GateEvent, gateNote } from "./events.ts";
export { type Gate, readGate } from "./gate.ts";
export { failureFingerprint, isStuck } from "./likeness.ts";

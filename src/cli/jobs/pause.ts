import { findHome } from "../../config/home.ts";
import { usageError } from "../../model/errors.ts";
import { PAUSE_KEY, type Pause, pauseReason } from "../../shift/steering.ts";
import { DEADLINE_FORMS, readDeadline } from "../../sources/queue/deadline.ts";
import { openStore } from "../../store/store.ts";
import type { DefineCommand } from "../command.ts";

export const pauseCommand: DefineCommand = (command, terminal) => {
  command.argument("[duration...]", DEADLINE_FORMS).action((words: string[]) => {
    const now = Date.now();
    const typed = words.join(" ").trim();
    const until = words.length > 0 ? readDeadline(typed.replace(/^(for|until) /i, ""), now) : null;
    if (until === undefined) throw usageError(`Cannot read "${typed}" as a time`, `Give ${DEADLINE_FORMS}.`);
    if (until !== null && until <= now) throw usageError(`"${typed}" is not in the future`, "Give a later time.");
    const { state } = openStore(findHome(terminal.env), Date.now);
    state.set(PAUSE_KEY, { until } satisfies Pause);
    terminal.print(`${pauseReason(state, now)} Running jobs are parked, and only \`run --now\` still works.`);
  });
};

export const resumeCommand: DefineCommand = (command, terminal) => {
  command.action(() => {
    const { state } = openStore(findHome(terminal.env), Date.now);
    const wasPaused = pauseReason(state, Date.now()) !== undefined;
    state.remove(PAUSE_KEY);
    terminal.print(wasPaused ? "Resumed. Work goes on at the next tick." : "Nightshift is not paused.");
  });
};

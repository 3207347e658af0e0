import type { WriteStream } from "node:tty";
import { liveJob } from "../../report/status.ts";
import type { Context } from "../../shift/context.ts";
import { heldSince } from "../../store/lock.ts";
import { runningTable } from "./job-view.ts";

const REDRAW_MS = 250;
const [NO_WRAP, WRAP, UP, CLEAR_LINE] = ["\x1b[?7l", "\x1b[?7h", "\x1b[A", "\x1b[2K"];

/** Keeps a line for each running job on the screen until `work` is over, and then takes them away. */
export async function withProgress<Result>(
  work: Promise<Result>,
  { store, home, clock }: Context,
  screen: WriteStream,
): Promise<Result> {
  let drawn = 0;
  const draw = (lines: readonly string[]): void => {
    // Lines that wrapped or scrolled away could not be found again.
    const shown = lines.slice(0, (screen.rows || Infinity) - 1);
    const erase = drawn > 0 ? `\r${CLEAR_LINE}${`${UP}${CLEAR_LINE}`.repeat(drawn)}` : "";
    screen.write(erase + (shown.length > 0 ? `${NO_WRAP}${shown.join("\n")}\n${WRAP}` : ""));
    drawn = shown.length;
  };
  const timer = setInterval(() => {
    const shiftSince = heldSince(home.lock);
    const running = store.jobs.unfinished().filter((job) => liveJob(job, shiftSince).state === "running");
    draw(running.length > 0 ? runningTable(running, clock()).split("\n") : ["Looking for work..."]);
  }, REDRAW_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    draw([]);
  }
}

import { describeError, NightshiftError, reachOf } from "../model/errors.ts";
import { stoppedByOwner } from "../pipeline/runner.ts";
import type { Services } from "../pipeline/step.ts";
import { SOURCES } from "../sources/index.ts";
import type { Order } from "../sources/source.ts";
import { createCrew } from "./crew.ts";
import type { Gate } from "./gate.ts";
import type { RunResult } from "./result.ts";
import { type Floor, type Service, serve } from "./serve.ts";
import { isAlive, pauseReason, REQUEST_PREFIX, type Request, STOP_PREFIX } from "./steering.ts";

const POLL_MS = 250;

/** The gate that the tick has already asked, and the failures that it has met. */
export interface Start {
  gate: Gate;
  failures: Set<string>;
  needsUser(error: unknown): void;
}

/** Serves an order, and those that join it, until nothing is running and nothing more can start. */
export async function runShift(
  order: Order,
  services: Services,
  stop: AbortController,
  start: Start,
): Promise<RunResult> {
  const { store, clock, outbound } = services;
  const { gate, failures, needsUser } = start;
  const alarm = createAlarm();
  const crew = createCrew(services, gate, { signal: stop.signal, onStep: alarm.ring });
  const halt = (error: unknown): void => {
    needsUser(error);
    stop.abort(new NightshiftError({ code: "halted", reach: "passing", cause: describeError(error), remedy: "" }));
  };
  const floor: Floor = { services, sources: SOURCES, gate, crew, signal: stop.signal, halt, wake: alarm.ring };
  const resultOf = (service: Service): RunResult => {
    const result = { ...service.result(), failures: [...failures] };
    const cutShort = result.jobs.length === 0 && stop.signal.aborted && describeError(stop.signal.reason);
    return outbound.redactData({ ...result, reason: cutShort || result.reason });
  };

  const own = serve(order, floor);
  const joined = new Map<string, { request: Request; service: Service }>();
  let refusal: unknown;

  function obeySteering(): void {
    for (const { key, value: request } of store.state.list<Request>(REQUEST_PREFIX)) {
      if (!isAlive(request.pid)) store.state.remove(key);
      else if (!joined.has(key) && !request.result && !request.refusal && !stop.signal.aborted) {
        joined.set(key, { request, service: serve(request.order, floor) });
        alarm.ring();
      }
    }
    const paused = pauseReason(store.state, clock());
    for (const [id, job] of crew.running) {
      if (store.state.get(STOP_PREFIX + id)) {
        store.state.remove(STOP_PREFIX + id);
        job.stop.abort(stoppedByOwner());
      } else if (paused && job.claim !== "now") {
        job.stop.abort(new NightshiftError({ code: "paused", reach: "passing", cause: paused, remedy: "" }));
      }
    }
  }

  async function fillJoined(): Promise<void> {
    for (const [key, { request, service }] of joined) {
      let answer: Partial<Request> | undefined;
      try {
        // With every lane taken by work as urgent, it has not had its turn yet.
        const hadRoom = crew.rivals("now") < services.config.max_parallel;
        if (!(await service.fill()) && hadRoom) answer = { result: resultOf(service) };
      } catch (error) {
        answer =
          reachOf(error) === "usage"
            ? { refusal: describeError(error) }
            : { result: { ...resultOf(service), failures: [describeError(error)] } };
      }
      if (!answer) continue;
      joined.delete(key);
      store.state.set(key, { ...request, ...answer });
      alarm.ring();
    }
  }

  const guarded = (work: () => void) => (): void => {
    try {
      work();
    } catch (error) {
      halt(error);
    }
  };
  const poll = order.dryRun ? undefined : setInterval(guarded(obeySteering), POLL_MS);
  const reminders = SOURCES.flatMap((source) => source.pollMs?.(services.config) ?? []).map((ms) =>
    setInterval(() => crew.running.size > 0 && alarm.ring(), ms),
  );
  try {
    for (;;) {
      alarm.reset();
      try {
        await fillJoined();
        if (order.now || !pauseReason(store.state, clock())) await own.fill();
      } catch (error) {
        if (reachOf(error) === "usage") refusal = error;
        else halt(error);
      }
      if (crew.running.size === 0 && !alarm.hasRung()) break;
      await alarm.wait();
    }
  } finally {
    for (const timer of [poll, ...reminders]) clearInterval(timer);
  }
  if (refusal) throw refusal;
  return resultOf(own);
}

/** Remembers a ring that comes while nobody waits. */
function createAlarm(): { ring(): void; reset(): void; hasRung(): boolean; wait(): Promise<void> } {
  let rung = false;
  let wake: (() => void) | undefined;
  return {
    ring() {
      rung = true;
      wake?.();
    },
    reset() {
      rung = false;
    },
    hasRung: () => rung,
    wait: () =>
      new Promise((resolve) => {
        wake = resolve;
        if (rung) resolve();
      }),
  };
}

import type { Claim } from "../model/quota.ts";

const URGENCY: Readonly<Record<Claim, number>> = { now: 2, requested: 2, approved: 1, surplus: 0 };

/** A job's hold on one of the `max_parallel` lanes. */
export interface Seat {
  /** Resolves when the job may run its next step. Between steps, more urgent work takes its lane. */
  ready(): Promise<void>;
  leave(): void;
}

export interface Lanes {
  /** How many seated jobs are at least this urgent. A new job could start at once if fewer than there are lanes. */
  rivals(claim: Claim): number;
  seat(claim: Claim): Seat;
}

export function createLanes(size: number): Lanes {
  /** Most urgent first, then oldest. */
  const seats: { urgency: number; active: boolean; wake?: () => void }[] = [];
  const assign = (): void => {
    for (const seat of seats.slice(0, size)) {
      if (!seat.wake || seats.filter(({ active }) => active).length >= size) continue;
      seat.active = true;
      seat.wake();
      seat.wake = undefined;
    }
  };
  return {
    rivals: (claim) => seats.filter(({ urgency }) => urgency >= URGENCY[claim]).length,
    seat(claim) {
      const seat: (typeof seats)[number] = { urgency: URGENCY[claim], active: false };
      seats.push(seat);
      seats.sort((a, b) => b.urgency - a.urgency);
      return {
        ready: () =>
          new Promise((wake) => {
            Object.assign(seat, { active: false, wake });
            assign();
          }),
        leave() {
          seats.splice(seats.indexOf(seat), 1);
          assign();
        },
      };
    },
  };
}

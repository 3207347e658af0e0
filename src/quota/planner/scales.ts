import type { QuotaWindow } from "../../model/quota.ts";

/** How far a window moved, and how far the finest window moved in the same time. */
type Pair = readonly [moved: number, points: number];

/** How one window relates to the finest. A per-model window moves differently for the owner and for us. */
export interface Scale {
  owner: Pair;
  bot: Pair;
  /** The fraction of a percent that rounding hides at present. */
  hidden: number;
}

/** Older movement fades over this many percent of the window, so that a change of plan is followed. */
const MEMORY_PERCENT = 150;
const LEAST_MOVED = 2;
/** A window that stands still while the finest moves this far has shown that it moves little. */
const LEAST_POINTS = 100;

export const NO_SCALE: Scale = { owner: [0, 0], bot: [0, 0], hidden: 1 };

export function addMovement(scale: Scale, window: QuotaWindow, by: "owner" | "bot", [moved, points]: Pair): Scale {
  if (moved === 0 && points === 0) return scale;
  const kept = 1 - Math.max(0, moved) / MEMORY_PERCENT;
  const add = (pair: Pair): Pair => [pair[0] * kept + moved, pair[1] * kept + points];
  const ratio = ratioOf(scale, by);
  return {
    // An account-wide window moves alike whoever uses it.
    owner: by === "owner" || !window.scope ? add(scale.owner) : scale.owner,
    bot: by === "bot" || !window.scope ? add(scale.bot) : scale.bot,
    hidden: ratio === null ? 1 : Math.min(1, Math.max(0, scale.hidden + points * ratio - moved)),
  };
}

/** The window's percent per point, or null until it has been seen to move. */
export function ratioOf(scale: Scale, by: "owner" | "bot"): number | null {
  const [moved, points] = scale[by];
  if (points <= 0 || (moved < LEAST_MOVED && points < LEAST_POINTS)) return null;
  return Math.max(1, moved) / points;
}

import type { Reading } from "../../model/quota.ts";

/** How often a provider may be asked, in milliseconds. */
export interface Pace {
  /** How long a reading serves while we spend nothing. */
  idle: number;
  /** The least gap between two reads, however much we spend. */
  busy: number;
  /** Whether a reading serves later processes too. */
  outlivesProcess: boolean;
}

export interface Provider {
  pace: Pace;
  /** Never calls a model. Throws a NightshiftError, most often a QuotaFault. */
  read(now: number): Promise<Reading>;
}

import { readFileSync } from "node:fs";
import type { Reading } from "../../src/model/quota.ts";

export interface Expected {
  format: string;
  httpStatus: number | null;
  windows?: { label: string; usedPercent: number; resetsAt: string | null; durationMinutes: number }[];
  paidOverage?: boolean | null;
  blocked?: boolean;
  error?: { kind: string };
}

export const sample = (name: string) =>
  JSON.parse(readFileSync(new URL(`../samples/quota/${name}.json`, import.meta.url), "utf8"));

export const SAMPLE_TIME = Date.parse(sample("expected").referenceInstant);

export const casesOf = (format: string) =>
  Object.entries<Expected>(sample("expected").cases).filter(([, expected]) => expected.format === format);

/** The reading that expected.json describes. */
export function expectedReading({ windows = [], paidOverage = null, blocked }: Expected): Reading {
  return {
    at: SAMPLE_TIME,
    paidOverage,
    blocked,
    windows: windows.map(({ label, usedPercent, resetsAt, durationMinutes }) => ({
      minutes: durationMinutes,
      usedPercent,
      resetsAt: resetsAt === null ? null : Date.parse(resetsAt),
      scope: label.split(":")[1],
    })),
  };
}

import type { z } from "zod";
import { NightshiftError } from "../model/errors.ts";
import { stripControls } from "../outbound/controls.ts";

type FaultKind = "auth" | "no-plan" | "no-data" | "throttled" | "unreachable";

/** Why quota could not be read. One with a remedy needs the user; the others should pass. */
export class QuotaFault extends NightshiftError {
  readonly kind: FaultKind;
  /** How long the provider asked us to stay away. Its presence alone starts a back-off. */
  readonly waitMs: number | undefined;

  constructor(kind: FaultKind, cause: string, { remedy = "", waitMs }: { remedy?: string; waitMs?: number } = {}) {
    super({ code: `quota-${kind}`, reach: remedy ? "setup" : "passing", cause, remedy });
    this.kind = kind;
    this.waitMs = waitMs;
  }
}

/** A provider's own words, fit for one line of a terminal. */
export function oneLine(text: string): string {
  return stripControls(text).replace(/\s+/g, " ").trim().slice(0, 200);
}

export function parseReply<Shape>(schema: z.ZodType<Shape>, reply: unknown, vendor: string): Shape {
  const result = schema.safeParse(reply);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const where = oneLine(`${issue?.path.join(".") || "reply"}: ${issue?.message}`);
  throw new QuotaFault("no-data", `${vendor} sent its quota in an unknown shape (${where})`);
}

/** Undefined for text that is not JSON. */
export function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

import * as z from "zod";
import { oneOf } from "../../../config/values.ts";
import { sensitive } from "../../../pipeline/answers.ts";

export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

const place = {
  file: z.string().describe("Its path from the top of the repo."),
  line: z.coerce.number().catch(1),
  quote: z.string().describe("One to five lines, copied exactly from the file."),
};

/** A malformed entry reads as one that names no file, so it is dropped and the others stay. */
const NOWHERE = { file: "", line: 1, quote: "" };

export const citations = z.array(z.object(place).catch(NOWHERE));
export type Citation = z.infer<typeof citations>[number];

export const claims = z.array(
  z
    .object({
      severity: oneOf(SEVERITIES),
      title: z.string().trim().min(1),
      ...place,
      recommendation: z.string(),
      command: z.string().optional().catch(undefined).describe("Only where the prompt asks for one."),
      sensitive,
    })
    .catch({ ...NOWHERE, severity: "low", title: "(malformed)", recommendation: "" }),
);

/** What an agent says of the code. Nothing in it has been checked. */
export type Claim = z.infer<typeof claims>[number];

/** A claim whose quote the program has found, at `line`. */
export interface Finding extends Claim {
  id: string;
  endLine: number;
  /** The permalink, on a forge. */
  url?: string;
  /** Markdown: what the program saw when it ran the finding's command. */
  receipts?: string;
}

export function bySeverity(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

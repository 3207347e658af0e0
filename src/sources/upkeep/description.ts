import { paragraphs } from "../../pipeline/prompts.ts";

const EARLIER = "*This was shown for an earlier version of the change, and has not been repeated.*";
const UPDATED = "<sub>Updated since. The receipts are those of the latest version.</sub>";

/** The parts of our pull request's description that an update cannot make again. */
export interface Description {
  summary: string;
  /** The task's own proof, marked as old. */
  shown: string;
  /** Findings beside the change, and where it came from. */
  footer: string;
}

export function carryOver(body: string): Description {
  const text = body.replaceAll("\r\n", "\n").replace(/<!-- nightshift:.*/s, "");
  const [, summary = text, proof = "", rest = ""] =
    /^(.*?)^## Changed files$(.*)^## Not proven$(.*)/ms.exec(text) ?? [];
  const kept = (part: string, start: RegExp, note: string): string =>
    start.exec(part)?.[0].replace(note, "").trim() ?? "";
  const shown = kept(proof, /^### .*/ms, EARLIER);
  return {
    summary: summary.replace(/^> \*\*Unproven\..*/, "").trim(),
    shown: shown && paragraphs(shown, EARLIER),
    footer: paragraphs(kept(rest, /^(## |<sub>).*/ms, UPDATED), UPDATED),
  };
}

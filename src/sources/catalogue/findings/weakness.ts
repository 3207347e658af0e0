import type { Claim } from "./claim.ts";

const WEAKNESS =
  /\b(vulnerab|exploitab|attacker|(sql|command|shell|code|template|header) injection|xss\b|[cs]srf\b|rce\b|cve-\d|cross-site|(path|directory) traversal|remote code|privilege escalation|prototype pollution|open redirect|auth\w* bypass|hard-?coded (secret|password|credential|token|(api )?key))/i;

/** The net under an agent that came upon a weakness, and forgot to mark it as sensitive. */
export function namesWeakness(...texts: (string | undefined)[]): boolean {
  return texts.some((text) => WEAKNESS.test(text ?? ""));
}

/** `all`: the task, or the answer as a whole, is sensitive. */
export function markSensitive(claims: readonly Claim[], all: boolean): Claim[] {
  return claims.map((claim) => ({
    ...claim,
    sensitive: all || claim.sensitive || namesWeakness(claim.title, claim.recommendation),
  }));
}

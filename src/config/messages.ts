import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";

/** `; did you mean "x"?` when a known name is near enough to be a slip, else nothing. */
export function suggest(typed: string, known: readonly string[]): string {
  const nearest = known.length ? closest(typed.toLowerCase(), known) : undefined;
  const isSlip = nearest && distance(typed.toLowerCase(), nearest) <= Math.max(2, typed.length / 2);
  const meant = isSlip ? nearest : known.find((name) => name.includes(typed.toLowerCase()));
  return meant ? `; did you mean "${meant}"?` : "";
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
};

/** Says what was expected and what arrived. Text is never echoed whole, since it may be a misplaced secret. */
export function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      const [key = "", ...others] = issue.keys;
      const hint = /token$|key$|secret|password/.test(key) ? "; secrets go in the env file" : suggest(key, known);
      return `unknown key${hint}${others.length ? ` (also unknown: ${others.join(", ")})` : ""}`;
    }
    case "invalid_type": {
      const expected = `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
      return issue.input === undefined ? `missing; ${expected}` : `${expected}, got ${show(issue.input)}`;
    }
    case "invalid_value":
      return oneOfMessage(issue.input, issue.values.map(String));
    case "invalid_union": {
      const { discriminator, options } = issue;
      if (!discriminator || !Array.isArray(options)) return undefined;
      return oneOfMessage((issue.input as Record<string, unknown>)[discriminator], options.map(String));
    }
    case "too_small":
      return issue.origin === "number" ? `expected ${issue.minimum} or more, got ${issue.input}` : "expected a value";
    case "too_big":
      return issue.origin === "number" ? `expected ${issue.maximum} or less, got ${issue.input}` : undefined;
    case "invalid_key":
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

function oneOfMessage(input: unknown, names: string[]): string {
  const expected = `expected one of ${names.join(", ")}`;
  return input === undefined
    ? `missing; ${expected}`
    : `${expected}, got ${show(input)}${suggest(String(input), names)}`;
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 20 ? `${value.slice(0, 6)}...` : value);
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" ? "keys with values" : String(value);
}

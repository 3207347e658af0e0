import { stripControls } from "./controls.ts";
import { findForms, formsOf, type Sighting } from "./known-secrets.ts";
import { findPatterns } from "./patterns.ts";

/** The one filter on all text that leaves: diffs, titles, bodies, logs and messages. */
export interface Outbound {
  /** Registers a secret that became known after start-up, such as a refreshed login. */
  addSecret(secret: string): void;
  /** Known secrets in plain and encoded form, and terminal escapes. Quick enough for every line of a log. */
  redact(text: string): string;
  /** A copy of plain data with `redact` applied to every string in it. */
  redactData<Data>(data: Data): Data;
  /** `redact`, and secretlint's patterns too. */
  scrub(text: string): Promise<string>;
  /** A copy of plain data with `scrub` applied to every string in it. */
  scrubData<Data>(data: Data): Promise<Data>;
  /** The kind of each distinct secret that the text holds, by name and never by value. */
  findSecrets(text: string): Promise<string[]>;
}

export function createOutbound(secrets: readonly string[]): Outbound {
  const forms = new Set(secrets.flatMap(formsOf));

  function redact(text: string): string {
    // Escapes can split a secret, and removing one can take a secret's first letter, so look before and after.
    const masked = mask(text, findForms(text, forms));
    const visible = stripControls(masked);
    return visible === masked ? visible : mask(visible, findForms(visible, forms));
  }

  async function scrub(text: string): Promise<string> {
    const redacted = redact(text);
    return mask(redacted, await findPatterns(redacted));
  }

  async function scrubData<Data>(data: Data): Promise<Data> {
    if (typeof data === "string") return (await scrub(data)) as Data;
    if (typeof data !== "object" || data === null) return data;
    const values = await Promise.all(Object.values(data).map(scrubData));
    const keyed = (): unknown => Object.fromEntries(Object.keys(data).map((key, index) => [key, values[index]]));
    return (Array.isArray(data) ? values : keyed()) as Data;
  }

  return {
    addSecret(secret) {
      for (const form of formsOf(secret)) forms.add(form);
    },
    redact,
    redactData: (data) =>
      JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? redact(value) : value))),
    scrub,
    scrubData,
    async findSecrets(text) {
      const kinds = new Map<string, string>();
      for (const view of new Set([text, stripControls(text)])) {
        for (const { kind, value } of [...findForms(view, forms), ...(await findPatterns(view))]) {
          kinds.set(value.replace(/\s/g, ""), kind);
        }
      }
      return [...kinds.values()];
    },
  };
}

function mask(text: string, sightings: Sighting[]): string {
  let masked = "";
  let done = 0;
  for (const { start, end } of sightings.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) masked += `${text.slice(done, start)}[redacted]`;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

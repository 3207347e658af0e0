/** Where a secret stands in a text. */
export interface Sighting {
  kind: string;
  /** Tells two secrets of one kind apart. */
  value: string;
  start: number;
  end: number;
}

/** A shorter value would match ordinary words. */
const SHORTEST_SECRET = 8;
const SHORTEST_FORM = 6;

/** What line wrapping, JSON and shell escapes, UTF-16 and invisible characters put between a secret's characters. */
const FILLER = /[\s\\\0\u00ad\u200b-\u200f\u2060]+/g;

/** The spellings of a secret to look for, without filler. */
export function formsOf(given: string): string[] {
  const secret = given.trim();
  if (secret.length < SHORTEST_SECRET) return [];
  const bytes = Buffer.from(secret);
  const hex = bytes.toString("hex");
  const eitherCase = [hex, hex.replace(/../g, "%$&"), hex.replace(/../g, "x$&"), hex.replace(/..(?!$)/g, "$&:")];
  const inUrl = [encodeURIComponent(bytes.toString()), new URLSearchParams({ "": secret }).toString().slice(1)];
  const forms = [
    secret,
    [...secret].reverse().join(""),
    JSON.stringify(secret).slice(1, -1),
    JSON.stringify(secret)
      .slice(1, -1)
      .replace(/[^ -~]/g, unicodeEscape),
    secret.replace(/[\s\S]/g, unicodeEscape),
    secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;"),
    ...eitherCase.flatMap((form) => [form, form.replace(/[a-f]/g, (digit) => digit.toUpperCase())]),
    ...inUrl.flatMap((form) => [form, form.replace(/%../g, (code) => code.toLowerCase()), form.replaceAll("%2F", "/")]),
    ...[0, 1, 2].flatMap((offset) => base64Forms(bytes, offset)),
  ];
  return forms.map((form) => form.replace(FILLER, "")).filter((form) => form.length >= SHORTEST_FORM);
}

export function findForms(text: string, forms: ReadonlySet<string>): Sighting[] {
  const squeezed = text.replace(FILLER, "");
  const present = [...forms].filter((form) => squeezed.includes(form));
  if (present.length === 0) return [];
  const places = placesBeforeSqueezing(text);
  const sightings: Sighting[] = [];
  for (const value of present) {
    for (let at = squeezed.indexOf(value); at >= 0; at = squeezed.indexOf(value, at + value.length)) {
      const [start = 0, last = text.length] = [places[at], places[at + value.length - 1]];
      sightings.push({ kind: "one of Nightshift's own credentials", value, start, end: last + 1 });
    }
  }
  return sightings;
}

function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** The characters that the secret alone decides when it starts `offset` bytes into a base64 group. */
function base64Forms(bytes: Buffer, offset: number): string[] {
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
  const core = encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  return [core, core.replaceAll("+", "-").replaceAll("/", "_"), encodeURIComponent(core)];
}

function placesBeforeSqueezing(text: string): Uint32Array {
  const blanked = text.replace(FILLER, (filler) => " ".repeat(filler.length));
  const places = new Uint32Array(text.length);
  for (let at = 0, kept = 0; at < blanked.length; at++) if (blanked[at] !== " ") places[kept++] = at;
  return places;
}

import * as z from "zod";

// Building blocks that read a value as people type it.

const YES_NO: Readonly<Record<string, boolean>> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

export const flag = z.preprocess(
  (value) => (typeof value === "string" ? (YES_NO[value.trim().toLowerCase()] ?? value) : value),
  z.boolean(),
);

export const text = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().trim().min(1),
);

/** Takes `"3"`, `2_000_000` and `2,000,000` too. */
export function numeric<Schema extends z.ZodType<number>>(schema: Schema) {
  const typed = /^\s*-?(\d+(_\d+)*(\.\d+)?|\d{1,3}(,\d{3}){2,})\s*$/;
  return z.preprocess(
    (value) => (typeof value === "string" && typed.test(value) ? Number(value.replace(/[_,]/g, "")) : value),
    schema,
  );
}

export function whole(least: number, most = Number.MAX_SAFE_INTEGER) {
  return numeric(z.int().min(least).max(most));
}

export const percent = z.preprocess(
  (value) => (typeof value === "string" ? value.replace(/\s*%\s*$/, "") : value),
  numeric(z.number().min(0).max(100)),
);

/** One of a fixed set of lower-case names, in any letter case. */
export function oneOf<const Names extends readonly [string, ...string[]]>(names: Names) {
  return z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(names));
}

/** A single value stands for a list of one. */
export function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

export const httpUrl = z
  .url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" })
  .overwrite((url) => url.replace(/\/+$/, ""));

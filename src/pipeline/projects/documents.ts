import { parse as parseToml } from "smol-toml";

export type Table = Record<string, unknown>;

/** Undefined where the text is missing or broken: the repo's own tools will say why. */
export function readDocument(format: "json" | "toml", text: string | undefined): Table | undefined {
  if (text === undefined) return undefined;
  try {
    const plain = text.replace(/^\ufeff/, "");
    return tableAt(format === "json" ? JSON.parse(plain) : parseToml(plain));
  } catch {
    return undefined;
  }
}

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isTable(inner) ? inner[key] : undefined), value);
}

export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = valueAt(value, ...keys);
  return isTable(found) ? found : {};
}

export function stringsAt(value: unknown, ...keys: string[]): string[] {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found.filter((item) => typeof item === "string") : [];
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

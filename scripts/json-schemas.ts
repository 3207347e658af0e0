import { z } from "zod";
import { configSchema } from "../src/config/schema.ts";
import { taskSchema } from "../src/config/task-schema.ts";

type Json = z.core.JSONSchema.BaseSchema;

const LARGE = 150;

/** The files of schemas/, by name. */
export function jsonSchemas(): Record<string, Json> {
  return {
    "task.schema.json": { title: "A Nightshift task", ...asTyped(taskSchema) },
    "config.schema.json": { title: "Nightshift's config.yaml", ...asTyped(configSchema({ dir: ".", taskIds: [] })) },
  };
}

/** Zod describes a value as it is after it was tidied. An editor sees it before, so the other spellings are added. */
function asTyped(schema: z.ZodType): Json {
  const json = z.toJSONSchema(schema, {
    target: "draft-07",
    io: "input",
    override({ zodSchema, jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      const { def } = zodSchema._zod;
      if (def.type !== "pipe" || def.in._zod.def.type !== "transform") return;
      const { description, ...tidied } = jsonSchema;
      for (const key of Object.keys(tidied)) delete jsonSchema[key];
      Object.assign(
        jsonSchema,
        widen(tidied, (value) => z.parse(def.in, value)),
      );
    },
  });
  return withDefinitions(json);
}

/** The spellings are found by trying the function that tidies the value, so a new key needs nothing here. */
function widen(tidied: Json, tidy: (value: unknown) => unknown): object {
  const word = tidy("word");
  if (Array.isArray(word)) return { anyOf: [tidied, tidied.items] };
  if (typeof word === "object") return { anyOf: [tidied, ...shorthands(Object.keys(word ?? {})[0] ?? "", tidied)] };
  if (tidy("yes") === true) return { enum: [true, false, "yes", "no", "on", "off"] };
  if (tidy("1_000") === 1000) return { ...tidied, type: [tidied.type, "string"], pattern: "^\\d+([_,]\\d+)*$" };
  if (tidy("1%") === "1") return { ...tidied, pattern: "^\\d+(\\.\\d+)? ?%?$" };
  return tidy(1) === "1" && tidied.type === "string" ? { ...tidied, type: ["string", "number"] } : tidied;
}

/** Writes each large part that repeats only once, under the name of the key where it first appears. */
function withDefinitions(root: Json): Json {
  const whole = JSON.stringify(root);
  const names = new Map<string, string>();
  const definitions: Record<string, unknown> = {};
  function visit(node: unknown, key: string, isSchema: boolean): unknown {
    if (typeof node !== "object" || node === null) return node;
    if (Array.isArray(node)) return node.map((item) => visit(item, key, true));
    const text = JSON.stringify(node);
    if (names.has(text)) return { $ref: `#/definitions/${names.get(text)}` };
    const entries = Object.entries(node).map(([inner, value]) => [
      inner,
      isSchema ? visit(value, key, inner !== "properties") : visit(value, inner, true),
    ]);
    if (!isSchema || text.length < LARGE || whole.indexOf(text) === whole.lastIndexOf(text))
      return Object.fromEntries(entries);
    const name = key in definitions ? `${key}_${names.size}` : key;
    names.set(text, name);
    definitions[name] = Object.fromEntries(entries);
    return { $ref: `#/definitions/${name}` };
  }
  return Object.assign(visit(root, "", true) as Json, { definitions });
}

/** A bare value stands for an object that has only `key`. */
function shorthands(key: string, tidied: Json): Json[] {
  return ((tidied.oneOf ?? tidied.anyOf ?? [tidied]) as Json[])
    .filter(({ required = [] }) => required.every((name) => name === key))
    .flatMap(({ properties }) => (properties?.[key] as Json | undefined) ?? []);
}

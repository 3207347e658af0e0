import { z } from "zod";
import { configSchema } from "../src/config/schema.ts";
import { taskSchema } from "../src/config/task-schema.ts";

type Json = z.core.JSONSchema.BaseSchema;

/** The files of schemas/, by name. */
export function jsonSchemas(): Record<string, Json> {
  return {
    "task.schema.json": { title: "A Nightshift task", ...asTyped(taskSchema) },
    "config.schema.json": { title: "Nightshift's config.yaml", ...asTyped(configSchema({ dir: ".", taskIds: [] })) },
  };
}

/** Zod describes a value as it is after it was tidied. An editor sees it before, so the other spellings are added. */
function asTyped(schema: z.ZodType): Json {
  return z.toJSONSchema(schema, {
    target: "draft-07",
    io: "input",
    override({ zodSchema, jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      const { def } = zodSchema._zod;
      const tidier = def.type === "pipe" && def.in._zod.def.type === "transform" ? (def.in as z.ZodType) : undefined;
      const others = tidier ? otherSpellings((value) => tidier.parse(value), jsonSchema) : [];
      if (others.length === 0) return;
      const { description, default: fallback, ...tidied } = jsonSchema;
      for (const key of Object.keys(tidied)) delete jsonSchema[key];
      jsonSchema.anyOf = [tidied, ...others];
    },
  });
}

/** Found by trying the function that tidies the value, so a new key needs nothing here. */
function otherSpellings(tidy: (value: unknown) => unknown, tidied: Json): Json[] {
  const word = tidy("word");
  if (Array.isArray(word)) return [tidied.items as Json];
  if (typeof word === "object") return shorthands(Object.keys(word ?? {})[0] ?? "", tidied);
  if (tidy("yes") === true) return [{ enum: ["yes", "no", "on", "off"] }];
  if (tidy("1_000") === 1000) return [{ type: "string", pattern: "^\\d+([_,]\\d+)+$" }];
  if (tidy("1%") === "1") return [{ type: "string", pattern: "^\\d+(\\.\\d+)? ?%$" }];
  return tidy(1) === "1" && tidied.type === "string" ? [{ type: "number" }] : [];
}

/** A bare value stands for an object that has only `key`. */
function shorthands(key: string, tidied: Json): Json[] {
  return ((tidied.oneOf ?? tidied.anyOf ?? [tidied]) as Json[])
    .filter(({ required = [] }) => required.every((name) => name === key))
    .flatMap(({ properties }) => (properties?.[key] as Json | undefined) ?? []);
}

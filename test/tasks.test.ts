import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { taskSchema } from "../src/config/task-schema.ts";

const folder = new URL("../tasks/", import.meta.url);

test.each(readdirSync(folder))("%s holds to the schema", (file) => {
  expect(`${taskSchema.parse(parse(readFileSync(new URL(file, folder), "utf8"))).id}.yaml`).toBe(file);
});

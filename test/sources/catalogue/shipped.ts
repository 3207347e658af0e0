import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { taskSchema } from "../../../src/config/task-schema.ts";

const folder = new URL("../../../tasks/", import.meta.url);

/** The tasks in tasks/, by file name without its extension. */
export const shipped = new Map(
  readdirSync(folder).map((file) => [
    file.replace(/\.yaml$/, ""),
    taskSchema.parse(parse(readFileSync(new URL(file, folder), "utf8"))),
  ]),
);

export const minimal = {
  id: "my-task",
  category: "analysis",
  output_mode: "issue",
  cost_tier: "low",
  cooldown_hours: 24,
  instructions: "Look for\nsomething. Then stop.",
};

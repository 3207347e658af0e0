import * as z from "zod";
import type { Observation } from "./adapter.ts";
import { fileRead } from "./rereading.ts";

const inputSchema = z
  .object({
    command: z.string(),
    file_path: z.string(),
    filePath: z.string(),
    path: z.string(),
    pattern: z.string(),
    offset: z.number(),
    limit: z.number(),
    view_range: z.tuple([z.number(), z.number()]),
  })
  .partial()
  .catch({});

/** Claude Code, OpenCode and Copilot have the same few tools, under slightly different names. */
export function toolCall(name: string, rawInput: unknown): Observation {
  const input = inputSchema.parse(rawInput);
  const path = input.file_path ?? input.filePath ?? input.path ?? "";
  if (/^bash$/i.test(name)) return { kind: "shell", command: input.command ?? "" };
  if (/^(edit|write|create|apply_patch)$/i.test(name)) return { kind: "edit", path };
  if (!/^(read|view)$/i.test(name)) return { kind: "tool", name: name.toLowerCase(), detail: input.pattern ?? path };

  const [from, to] = input.view_range ?? [];
  const read = from && to && to > 0 ? { path, from, to } : fileRead(path, from ?? input.offset, input.limit);
  return { kind: "read", read };
}

import { z } from "zod";
import { httpUrl, list, oneOf, percent, text, whole } from "./values.ts";

const agentSchema = z.strictObject({
  kind: oneOf(["claude", "codex", "opencode", "copilot"]).optional(),
  path: text.optional(),
  command: list(text).optional(),
  env: list(text).default([]),
  hosts: list(text).default([]),
});

const shared = {
  name: text.optional(),
  agent: agentSchema.optional(),
  model: text.optional(),
  ceiling_percent: percent.optional(),
};

export const providerSchema = z.discriminatedUnion("kind", [
  z.strictObject({ ...shared, kind: z.literal("zai"), api_url: httpUrl.default("https://api.z.ai") }),
  z.strictObject({ ...shared, kind: z.literal("budget"), tokens_per_day: whole(1) }),
]);

export type ProviderConfig = z.infer<typeof providerSchema>;

import * as z from "zod";

// What agents answer. Each stays lenient about what does not decide anything.

/** For text that goes on into prompts, commits and pull requests, where it must leave room for the receipts. */
const MAX_PROSE_LENGTH = 16_000;

const prose = z
  .string()
  .overwrite((text) => (text.length > MAX_PROSE_LENGTH ? `${text.slice(0, MAX_PROSE_LENGTH)}\n[cut]` : text));
const lines = z.array(z.string()).catch([]);

/** Any answer may carry this. */
export const sensitive = z
  .boolean()
  .optional()
  .catch(true)
  .describe("True if this touches a vulnerability, a secret or personal data that must not be made public.");

export const planAnswer = z.object({
  steps: z.array(z.string()).describe("Empty if there is nothing worth doing."),
  files: lines,
  description: z.string().catch(""),
  sensitive,
});
export type PlanAnswer = z.infer<typeof planAnswer>;

export const implementAnswer = z.object({
  files_modified: lines,
  summary: prose.describe("What the whole change does and why, for the pull request."),
  title: z.string().optional().catch(undefined).describe("A commit subject of at most 60 characters."),
  blocked: prose.optional().catch(undefined).describe("Only if the work cannot be done here: the reason."),
  sensitive,
});
export type ImplementAnswer = z.infer<typeof implementAnswer>;

export const reviewAnswer = z.object({ passed: z.boolean(), feedback: prose.catch(""), issues: lines, sensitive });
export type ReviewAnswer = z.infer<typeof reviewAnswer>;

/** What an agent is shown of a schema. The CLIs take draft-07 only. */
export function toJsonSchema(schema: z.ZodType): Record<string, unknown> {
  const withoutFallbacks = ({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void => {
    for (const key of ["default", "additionalProperties"]) delete jsonSchema[key];
  };
  const { $schema: _, ...shape } = z.toJSONSchema(schema, { target: "draft-07", override: withoutFallbacks });
  return shape;
}

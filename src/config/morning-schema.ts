import * as z from "zod";
import { flag, list, oneOf, text, whole } from "./values.ts";

const SERVICES = ["discord", "slack", "telegram", "ntfy", "webhook"] as const;
export type Service = (typeof SERVICES)[number];

const CLOCK_TIME = /^(\d{1,2})(?:[:.]([0-5]\d))?\s*(?:([ap])\.?m\.?)?$/i;

/** `07:30`, `7`, `7:30 pm`. Null for `off`. */
const timeOfDay = z
  .union([z.string(), z.int(), z.literal(false)], { error: 'expected a time such as "07:30", or off' })
  .transform((typed, context) => {
    if (/^(off|no|false|never)$/i.test(String(typed).trim())) return null;
    const [, hours, minutes = "0", half] = CLOCK_TIME.exec(String(typed).trim()) ?? [];
    const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
    if (Number(hours) <= (half ? 12 : 23)) return { hour, minute: Number(minutes) };
    context.addIssue({ code: "custom", message: 'expected a time such as "07:30", or off' });
    return z.NEVER;
  });

const destination = z.preprocess(
  (value) => (typeof value === "string" ? { kind: value } : value),
  z
    .strictObject({
      kind: oneOf(SERVICES),
      url_env: text
        .refine((name) => /^[a-z_]\w*$/i.test(name), "expected a variable's name; the URL itself goes in the env file")
        .optional(),
      chat_id: text.optional(),
    })
    .refine(({ kind, chat_id }) => kind !== "telegram" || chat_id, "expected a chat_id for telegram")
    .transform(({ kind, url_env, chat_id }) => ({
      kind,
      url_env: url_env ?? (kind === "webhook" ? "NIGHTSHIFT_WEBHOOK" : `NIGHTSHIFT_${kind.toUpperCase()}_WEBHOOK`),
      chat_id,
    })),
);
export type Destination = z.output<typeof destination>;

/** Settings for the brief, the feed and notifications. */
export const morningSettings = {
  feed: z.strictObject({ daily: text.optional(), atom: text.optional() }).prefault({}),
  notify: z
    .strictObject({
      to: list(destination).default([]),
      brief_at: timeOfDay.prefault("07:30"),
      alert_after_minutes: whole(0).default(60),
      each_shift: flag.default(false),
    })
    .prefault({}),
};

import * as z from "zod";
import { numeric, percent, whole } from "./values.ts";

const minutes = numeric(z.number().positive());

/** Settings for plans. */
export const planSettings = {
  plans: z
    .strictObject({
      phase_minutes: minutes.default(90),
      phase_tokens: whole(1).default(3_000_000),
      plan_minutes: minutes.default(180),
      plan_tokens: whole(1).default(10_000_000),
      night_minutes: minutes.default(360),
      night_tokens: whole(1).default(20_000_000),
      context_percent: percent.pipe(z.number().min(1)).default(75),
    })
    .prefault({}),
};

import * as z from "zod";
import { parseOwner } from "./repo-name.ts";
import { flag, list, numeric, text } from "./values.ts";

const seconds = numeric(z.number().positive().max(86_400));
const login = text
  .refine((typed) => parseOwner(typed.replace(/\[bot\]$/, "")) !== undefined, "expected an account's name")
  .overwrite((typed) => parseOwner(typed) ?? typed);

/** Settings for labelled issues. */
export const watchSettings = {
  interval: seconds.default(5),
  pr_interval: seconds.default(30),
};

/** Those that can be set again for one repo. */
export const issueSettings = {
  allowed_users: list(login).nullable().default(null),
  auto_merge: flag.default(false),
  instructions: text.nullable().default(null),
  plugins: list(text).default([]),
};

/** Those that can be set only for one repo. */
export const ownIssueSettings = {
  watch: flag.optional(),
};

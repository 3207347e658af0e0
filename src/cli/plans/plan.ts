import type { DefineCommand } from "../command.ts";
import { defineAuthoring } from "./authoring.ts";
import { defineDigest } from "./digest.ts";
import { defineDraft } from "./draft.ts";
import { defineInspect } from "./inspect.ts";
import { defineListing } from "./listing.ts";
import { defineManaging } from "./managing.ts";
import { defineManifest } from "./manifest.ts";
import { defineMerge } from "./merge.ts";

export const planCommand: DefineCommand = (plan, terminal) => {
  const groups = [
    defineAuthoring,
    defineDraft,
    defineListing,
    defineManaging,
    defineInspect,
    defineMerge,
    defineManifest,
    defineDigest,
  ];
  for (const define of groups) define(plan, terminal);
};

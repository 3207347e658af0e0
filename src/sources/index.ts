import { audits } from "./audit/source.ts";
import { fixes } from "./catalogue/findings/fix-source.ts";
import { catalogue } from "./catalogue/source.ts";
import { issues } from "./issues/source.ts";
import { queue } from "./queue/source.ts";
import type { Source } from "./source.ts";
import { upkeep } from "./upkeep/source.ts";

/** In the order in which they are served. */
export const SOURCES: readonly Source[] = [issues, queue, audits, upkeep, fixes, catalogue];

import { createHash } from "node:crypto";
import { createReadStream, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Evidence } from "../model/job.ts";

/** Output, transcripts and diffs. They are too large for the journal, which holds their hashes. */
export interface EvidenceFiles {
  dir: string;
  /** Where to write a job's file of this name. */
  pathFor(job: string, name: string): string;
  /** Describes a file that is complete, for the journal. */
  seal(path: string): Promise<Evidence>;
}

export function createEvidenceFiles(dir: string): EvidenceFiles {
  return {
    dir,
    pathFor(job, name) {
      mkdirSync(join(dir, job), { recursive: true });
      return join(dir, job, name.replace(/[^\w.-]+/g, "-"));
    },
    async seal(path) {
      const hash = createHash("sha256");
      await pipeline(createReadStream(path), hash);
      return { file: relative(dir, path), sha256: hash.digest("hex") };
    },
  };
}

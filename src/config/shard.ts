import { createHash } from "node:crypto";
import { usageError } from "../model/errors.ts";

const MAX_SHARDS = 1000;

/** One of several bots that split the repos, and what may be spent and opened, with no word between them. */
export interface Shard {
  /** From 0. */
  index: number;
  count: number;
}

/** `I/N`, counted from 0 or from 1 (N stands for 0), or `N` alone with the index that Kubernetes gives a pod. */
export function parseShard(typed: string, env: { JOB_COMPLETION_INDEX?: string }): Shard {
  const [, given = env.JOB_COMPLETION_INDEX, total] = /^(?:(\d+)\/)?(\d+)$/.exec(typed.trim()) ?? [];
  const [index, count] = [Number(given), Number(total)];
  if (count >= 1 && count <= MAX_SHARDS && index <= count) return { index: index % count, count };
  const remedy = `Write I/N with N from 1 to ${MAX_SHARDS}, such as 0/3. N alone needs JOB_COMPLETION_INDEX.`;
  throw usageError(`"${typed}" names no shard`, remedy);
}

export function inShard(repo: string, shard: Shard | undefined): boolean {
  return (
    !shard || createHash("sha256").update(repo.toLowerCase()).digest().readUInt32BE() % shard.count === shard.index
  );
}

/** This shard's whole-number part of a total. The parts of all shards add up to it. */
export function shareOf(total: number, shard: Shard | undefined): number {
  return shard ? Math.floor(total / shard.count) + (shard.index < total % shard.count ? 1 : 0) : total;
}

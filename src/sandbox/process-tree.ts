import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { execaSync } from "execa";
import { SECOND } from "../model/time.ts";

/** A process stuck in the kernel (on a dead network mount, say) ignores SIGKILL, but runs no more of its own code. */
const DYING_MS = 10 * SECOND;

interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  /** Tells it from a later process with the same id. */
  identity: string;
}

export interface ProcessTree {
  residentBytes(): number;
  /** Resolves once no member is alive. */
  kill(): Promise<void>;
}

/** A group's members, their descendants, and whatever was once seen among those and has since been orphaned. */
export function trackTree(group: number): ProcessTree {
  const isLinux = process.platform === "linux";
  let seen = new Set<string>();

  const members = (): number[] => {
    const all = isLinux ? listFromProc() : listFromPs();
    const found = new Set(all.filter((one) => one.group === group || seen.has(one.identity)));
    for (const member of found) for (const one of all) if (one.parent === member.pid) found.add(one);
    seen = new Set([...found].map((one) => one.identity));
    return [...found].map((one) => one.pid);
  };

  return {
    residentBytes: (): number => 1024 * (isLinux ? residentKbFromProc : residentKbFromPs)(members()),
    async kill(): Promise<void> {
      const giveUpAt = performance.now() + DYING_MS;
      for (let alive = members(); alive.length > 0 && performance.now() < giveUpAt; alive = members()) {
        for (const target of [-group, ...alive]) unlessGone(() => process.kill(target, "SIGKILL"));
        await sleep(1);
      }
    },
  };
}

function listFromProc(): LiveProcess[] {
  return readdirSync("/proc").flatMap((pid) => {
    const stat = /^\d/.test(pid) && unlessGone(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
    if (!stat) return [];
    // The name before these fields may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, parent, group] = fields;
    const [threads, , startedAt] = fields.slice(17);
    if (state === "Z" && Number(threads) <= 1) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), identity: `${pid} ${startedAt}` }];
  });
}

/** Mapped files are left out: the kernel can drop them, and every worker would count the same binary again. */
function residentKbFromProc(pids: number[]): number {
  const statuses = pids.map((pid) => unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8"))).join("");
  return sum(statuses.match(/(?<=^Rss(?:Anon|Shmem):\s+)\d+/gm) ?? []);
}

function listFromPs(): LiveProcess[] {
  return ps("-axo", "pid=,ppid=,pgid=,state=,lstart=").flatMap((row) => {
    const [pid, parent, group, state, ...startedAt] = row.trim().split(/\s+/);
    if (state?.startsWith("Z")) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), identity: `${pid} ${startedAt}` }];
  });
}

function residentKbFromPs(pids: number[]): number {
  return sum(ps("-o", "rss=", "-p", pids.join(",")));
}

function ps(...args: string[]): string[] {
  return execaSync("/bin/ps", args, { lines: true, reject: false, extendEnv: false }).stdout;
}

function sum(numbers: string[]): number {
  return numbers.reduce((total, number) => total + Number(number), 0);
}

function unlessGone<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

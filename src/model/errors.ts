/** How far a failure reaches, which decides what happens next. */
export type Reach =
  /** Bad usage or config. Nothing starts, and the exit code is 2. */
  | "usage"
  /** Every job would share it and only the user can mend it. The shift ends, and the exit code is 1. */
  | "setup"
  /** It concerns one repo or job. The shift goes on. */
  | "job"
  /** It should clear by itself (network, rate limit, full disk). The job is parked. */
  | "passing";

export class NightshiftError extends Error {
  readonly code: string;
  readonly reach: Reach;
  readonly remedy: string;

  constructor(details: { code: string; reach: Reach; cause: string; remedy: string }) {
    super(details.cause);
    this.code = details.code;
    this.reach = details.reach;
    this.remedy = details.remedy;
  }
}

export function usageError(cause: string, remedy: string): NightshiftError {
  return new NightshiftError({ code: "usage", reach: "usage", cause, remedy });
}

export function reachOf(error: unknown): Reach {
  if (error instanceof NightshiftError) return error.reach;
  return /^(ENOSPC|EDQUOT|SQLITE_(FULL|IOERR|BUSY))/.test(codeOf(error)) ? "passing" : "job";
}

function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | null)?.code);
}

/** The cause, then the remedy where one is known. */
export function describeError(error: unknown): string {
  if (error instanceof NightshiftError && error.remedy) return `${error.message.replace(/\.$/, "")}. ${error.remedy}`;
  if (/^(ENOSPC|EDQUOT|SQLITE_FULL)/.test(codeOf(error))) return "The disk is full. Free some space.";
  return error instanceof Error ? error.message : String(error);
}

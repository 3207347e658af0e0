export const FIX_SOURCE = "fix";

/** The id of the task that fixes one finding. */
export function fixTask(findingId: string): string {
  return `fix-${findingId}`;
}

export function isFixTask(task: string): boolean {
  return /^fix-[0-9a-f]{8}(-\d+)?$/.test(task);
}

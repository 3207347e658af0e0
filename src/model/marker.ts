/** The hidden note in each of our pull requests, issues and comments, by which the forge alone prevents a repeat. */
export interface Marker {
  task: string;
  job: string;
  /** Which of the job's writes this is, where it makes several. */
  step?: string;
  /** The patch id of a pull request. */
  patch?: string;
  /** The patch ids that it had before we updated it. */
  superseded?: string[];
  /** The commit that we pushed. Any other head is a person's work. */
  head?: string;
  /** Fingerprints of an issue's findings. */
  findings?: string[];
  /** We closed it ourselves, so its end is no verdict of the owner's. */
  retired?: true;
  /** The ids of the comments that this one answers. */
  answers?: string[];
}

export function writeMarker(marker: Marker): string {
  // A `>` could end the comment early.
  return `<!-- nightshift:${JSON.stringify(marker).replaceAll(">", "\\u003e")} -->`;
}

/** Our marker comes last, after any quoted text. */
export function readMarker(body: string | null | undefined): Marker | undefined {
  const json = [...(body ?? "").matchAll(/<!-- nightshift:(\{[^>]*\}) -->/g)].at(-1)?.[1];
  try {
    const marker: Partial<Marker> = JSON.parse(json ?? "{}");
    return typeof marker.task === "string" && typeof marker.job === "string" ? (marker as Marker) : undefined;
  } catch {
    return undefined;
  }
}

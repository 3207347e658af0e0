import { posix } from "node:path";
import type { Repo } from "../../../model/repo.ts";
import type { Snapshot } from "../../../model/snapshot.ts";
import type { StepContext } from "../../../pipeline/step.ts";
import type { Citation } from "./claim.ts";
import { findQuote, fingerprint, REDACTED, type Span, squeeze } from "./locate.ts";

/** A quote that the program has found. The line and the link are those of its nearest place. */
export interface Sighting {
  id: string;
  file: string;
  line: number;
  endLine: number;
  url?: string;
  spans: Span[];
}

/** Looks for quotes in the job's base commit, or in the `files` that it was given, read from git's objects. */
export interface Finder {
  /** Or else the reason why it is not there. */
  find(citation: Citation): Promise<Sighting | string>;
  /** `find` for an earlier finding, whose file may have been renamed since. */
  follow(citation: Citation): Promise<Sighting | undefined>;
  /** Undefined for a file that is not there. */
  countLines(file: string): Promise<number | undefined>;
}

export async function createFinder(context: StepContext, files?: Snapshot): Promise<Finder> {
  const { job, config, outbound } = context;
  const workspace = await context.workspace();
  const snapshot = files ?? (await workspace.snapshot(workspace.position().base));

  async function find({ file: written, line: near, quote }: Citation): Promise<Sighting | string> {
    const file = pathInRepo(written);
    const content = await snapshot.read(file);
    if (content === undefined) return written ? "its file does not exist" : "it is malformed";
    // A quote that is nothing but a secret can only be found by what the same filter leaves of the file.
    const text = squeeze(quote) === REDACTED ? await outbound.scrub(content) : content;
    const spans = findQuote(text, quote, near);
    if (!spans[0]) return "its quote is not in the file";
    const { line, endLine } = spans[0];
    const url = permalink(job.repo, config.forge.kind, { commit: snapshot.commit, file, line, endLine });
    return { id: fingerprint(job.task, file, text, spans[0]), file, line, endLine, url, spans };
  }

  async function filesThatMayHold({ file, quote }: Citation): Promise<string[]> {
    if (snapshot.paths.includes(file)) return [file];
    const [word] = (quote.replaceAll(REDACTED, " ").match(/\w+/g) ?? []).sort((a, b) => b.length - a.length);
    const paths = word ? (await snapshot.grep(word, 1)).map(({ path }) => path) : [];
    const named = paths.filter((path) => posix.basename(path) === posix.basename(file));
    return named.length > 0 ? named : paths.slice(0, 50);
  }

  return {
    find,
    async follow(citation) {
      const sightings: Sighting[] = [];
      for (const file of await filesThatMayHold(citation)) {
        const found = await find({ ...citation, file });
        if (typeof found !== "string") sightings.push(found);
      }
      // Code that is in several other files is a common idiom, and not this one moved.
      return sightings.length === 1 ? sightings[0] : undefined;
    },
    countLines: async (file) => (await snapshot.read(pathInRepo(file)))?.trimEnd().split("\n").length,
  };
}

/** Agents also write `./a.js`, and the path of their checkout. */
export function pathInRepo(written: string): string {
  return posix.normalize(written.trim().replace(/^\/.*?\/checkouts\/[^/]+\/repo\//, ""));
}

export function permalink(
  { webUrl }: Pick<Repo, "webUrl">,
  forge: "github" | "gitea",
  { commit, file, line, endLine }: { commit: string; file: string; line: number; endLine: number },
): string | undefined {
  // A bracket would end the Markdown link.
  const path = encodeURIComponent(file).replaceAll("%2F", "/").replaceAll("(", "%28").replaceAll(")", "%29");
  const [view, asSource] = forge === "github" ? ["blob", "?plain=1"] : ["src/commit", "?display=source"];
  const query = /\.(md|markdown|mdx|rst|adoc|org|csv|svg)$/i.test(file) ? asSource : "";
  return webUrl && `${webUrl}/${view}/${commit}/${path}${query}#L${line}${endLine > line ? `-L${endLine}` : ""}`;
}

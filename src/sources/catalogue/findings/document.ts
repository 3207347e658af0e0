import { inert } from "../../../outbound/markdown.ts";
import { type Block, splitFences } from "../../../outbound/markdown-syntax.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import type { Citation } from "./claim.ts";
import { createFinder, type Finder, pathInRepo, type Sighting } from "./finder.ts";
import { writePlace } from "./sheet.ts";

const LONGEST_DOCUMENT = 30_000;

/** `path:line` or `path:line-line`, in a code span or bare. */
const MENTION = /(?<![\w./@:-])`?([\w@.[\]-]+(?:\/[\w@.[\]()+-]+)*):(\d+)(?:-\d+)?`?(?![\w:])/g;

/** A flowchart with no character that could link, load, style or mention anything. */
const PLAIN_CHART =
  /^\s*(flowchart|graph)\b(?![\s\S]*(:\/\/|\b(click|style|classDef|linkStyle)\b))[\w\s"'[\](){}.,:;|/*+=>-]*$/;

export interface CheckedDocument {
  markdown: string;
  /** Fingerprints of the lines that it cites. */
  cited: string[];
}

/**
 * Corrects and links the citations that hold, and takes out each paragraph, item or row that rests on one that does
 * not. A document with no true citation is dropped whole.
 */
export function checkDocument(text: string, citations: readonly Citation[]): Recipe<{ document?: CheckedDocument }> {
  return perform({
    name: "confirm-citations",
    perform: async (context) => confirmDocument(text, citations, await createFinder(context)),
  });
}

export async function confirmDocument(
  text: string,
  citations: readonly Citation[],
  finder: Pick<Finder, "find" | "countLines">,
): Promise<{ document?: CheckedDocument; dropped: string[] }> {
  const seen = new Map<string, Sighting | string>();
  for (const citation of citations) {
    const key = `${pathInRepo(citation.file)}:${citation.line}`;
    if (typeof seen.get(key) !== "object") seen.set(key, await finder.find(citation));
  }
  const sightings = [...seen.values()].filter((found) => typeof found === "object");
  const lookUp = (file = "", line = ""): Sighting | string | undefined => seen.get(`${pathInRepo(file)}:${line}`);
  const linked = new Set<Sighting>();
  const dropped: string[] = [];

  async function isFalse([, file = "", line]: RegExpMatchArray): Promise<boolean> {
    const found = lookUp(file, line);
    if (found) return typeof found === "string";
    const length = await finder.countLines(file);
    // Not every `name:number` is a citation: it may be a host and its port, or an image and its tag.
    return length === undefined ? /\/.*\.\w+$|\.([cm]?[jt]sx?|py|go|rs|java|rb|md)$/.test(file) : Number(line) > length;
  }

  async function writeProse(prose: string): Promise<string> {
    let kept = "";
    for (const passage of prose.split(/(?<=\n\n)|(?<=\n)(?=[ \t]*(?:\||[-*+] |\d+\. |#))/)) {
      const verdicts = await Promise.all([...passage.matchAll(MENTION)].map(isFalse));
      if (!verdicts.includes(true)) kept += passage;
      else {
        dropped.push(passage.trim());
        if (passage.endsWith("\n\n") && !kept.endsWith("\n\n")) kept += "\n";
      }
    }
    return inert(kept).replace(MENTION, (mention, file, line) => {
      const found = lookUp(file, line);
      // With one backtick, it is part of a longer span, which a link would break open.
      if (typeof found !== "object" || mention.startsWith("`") !== mention.endsWith("`")) return mention;
      linked.add(found);
      return writePlace(found);
    });
  }

  const parts: string[] = [];
  for (const block of splitFences(text.replaceAll("\r\n", "\n").slice(0, LONGEST_DOCUMENT))) {
    parts.push(block.fence ? writeFence(block) : await writeProse(block.lines.join("\n")));
  }
  const body = parts.join("\n").trim();
  if (!body || sightings.length === 0) return { dropped: [text] };
  const others = sightings.filter((found) => !linked.has(found)).map(writePlace);
  const markdown = paragraphs(body, others.length > 0 && `Sources: ${others.slice(0, 30).join(", ")}`);
  return { document: { markdown, cited: sightings.map(({ id }) => `cites-${id}`) }, dropped };
}

function writeFence({ lines, fence }: Block): string {
  const code = lines.join("\n");
  if (fence?.info === "mermaid" && PLAIN_CHART.test(code)) return `\`\`\`mermaid\n${code}\n\`\`\``;
  return inert(`${" ".repeat(fence?.indent ?? 0)}${fence?.mark}${fence?.info}\n${code}\n${fence?.mark}`).trim();
}

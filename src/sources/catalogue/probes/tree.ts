import type { Snapshot } from "../../../model/snapshot.ts";
import { count } from "../../../model/words.ts";
import { type Look, type ProbeContext, type ProbeOf, scope } from "./look.ts";

type Hit = Awaited<ReturnType<Snapshot["grep"]>>[number];

const LINES_PER_FILE = 10;
const COMMENT = /^\s*(\/\/|\/\*|\*\s|#\s|--\s)/;
const KB = 1024;
const TODO = "(#|//|/\\*|\\*|--|;|%)[[:space:]]*@?(TODO|FIXME|HACK|XXX)([^[:alnum:]_]|$)";

export function todos(probe: ProbeOf<"todos">, context: ProbeContext): Promise<Look> {
  const inScope = scope(probe.files);
  return search({ pattern: TODO, sought: "TODO comments", counts: ({ path }) => inScope(path) }, context);
}

export function grep({ pattern, files }: ProbeOf<"grep">, context: ProbeContext): Promise<Look> {
  const inScope = scope(files);
  // A search of the source is after what the code does, and comments mention anything.
  const counts = ({ path, text }: Hit): boolean => inScope(path) && (files !== undefined || !COMMENT.test(text));
  return search({ pattern, sought: "lines that this task looks for", counts }, context);
}

export async function files(probe: ProbeOf<"files">, { snapshot }: ProbeContext): Promise<Look> {
  const inScope = scope(probe.files);
  const found = [...(await snapshot.sizes())]
    .filter(([path, bytes]) => bytes >= probe.min_kb * KB && inScope(path))
    .sort(([, a], [, b]) => b - a);
  const amount = found.length > 0 ? count(found.length, "relevant file") : "no relevant files";
  return {
    summary: probe.min_kb > 0 ? `${amount} of ${probe.min_kb} kB or more` : amount,
    lines: found.map(([path, bytes]) => `${path}: ${Math.ceil(bytes / KB)} kB`),
  };
}

async function search(
  { pattern, sought, counts }: { pattern: string; sought: string; counts(hit: Hit): boolean },
  { snapshot }: ProbeContext,
): Promise<Look> {
  const hits = (await snapshot.grep(pattern, LINES_PER_FILE)).filter(counts);
  // Every file's first hit comes before any second one, so that cut evidence still spans the repo.
  const seen = new Map<string, number>();
  const ranked = hits.map((hit) => {
    const rank = seen.get(hit.path) ?? 0;
    seen.set(hit.path, rank + 1);
    return { rank, line: `${hit.path}:${hit.line}: ${hit.text}` };
  });
  return {
    summary: hits.length > 0 ? `${sought} in ${count(seen.size, "file")}` : `no ${sought}`,
    lines: ranked.sort((a, b) => a.rank - b.rank).map((hit) => hit.line),
  };
}

import { count } from "../../../model/words.ts";
import { type Look, type ProbeContext, type ProbeOf, scope } from "./look.ts";

const LINES_PER_FILE = 3;
const KB = 1024;
const TODO = "(#|//|/\\*|\\*|--|;|%)[[:space:]]*@?(TODO|FIXME|HACK|XXX)([^[:alnum:]_]|$)";

export function todos(probe: ProbeOf<"todos">, context: ProbeContext): Promise<Look> {
  return search({ ...probe, pattern: TODO }, "TODO comments", context);
}

export function grep(probe: ProbeOf<"grep">, context: ProbeContext): Promise<Look> {
  return search(probe, "lines that this task looks for", context);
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
  probe: { pattern: string; files?: string[] },
  sought: string,
  { snapshot }: ProbeContext,
): Promise<Look> {
  const inScope = scope(probe.files);
  const hits = (await snapshot.grep(probe.pattern, LINES_PER_FILE)).filter((hit) => inScope(hit.path));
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

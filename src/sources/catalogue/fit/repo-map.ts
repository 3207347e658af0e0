import { count } from "../../../model/words.ts";
import { clip } from "../probes/evidence.ts";
import { type Area, divideIntoAreas } from "./areas.ts";
import { isAuthored, languagesIn } from "./path-kinds.ts";

const MAX_LISTED_FILES = 40;
const MAX_LISTED_AREAS = 30;
const MAX_LANGUAGES = 4;

/** A short map for prompts: every path of a small repo, else its top-level files and largest folders. */
export function repoMap(paths: readonly string[]): string {
  const own = paths.filter(isAuthored);
  const languages = languagesIn(own)
    .slice(0, MAX_LANGUAGES)
    .map(([language, files]) => `${language} ${files}`);
  const left = paths.length - own.length;
  const heading = [
    count(own.length, "file"),
    languages.length > 0 ? ` (${languages.join(", ")})` : "",
    left > 0 ? `, besides ${left} vendored or generated` : "",
  ].join("");
  return [`${heading}.`, ...(own.length <= MAX_LISTED_FILES ? own.map(clip) : outline(own))].join("\n");
}

function outline(paths: string[]): string[] {
  const top = paths.filter((path) => !path.includes("/"));
  const areas = divideIntoAreas(paths).filter((area) => area.name !== "*");
  const shown = new Set(areas.toSorted((a, b) => b.paths.length - a.paths.length).slice(0, MAX_LISTED_AREAS));
  const more = (hidden: number, noun: string): string[] => (hidden > 0 ? [`and ${count(hidden, noun)}`] : []);
  const topNames = [...top.slice(0, MAX_LISTED_FILES).map(clip), ...more(top.length - MAX_LISTED_FILES, "other")];
  return [
    ...(top.length > 0 ? [`At the top: ${topNames.join(", ")}`] : []),
    ...areas.filter((area) => shown.has(area)).map(describe),
    ...more(areas.length - shown.size, "smaller folder"),
  ];
}

function describe(area: Area): string {
  const language = languagesIn(area.paths)[0]?.[0];
  return clip(`${area.name} ${count(area.paths.length, "file")}${language ? `, ${language}` : ""}`);
}

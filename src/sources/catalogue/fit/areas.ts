import { isProduct } from "./path-kinds.ts";

/** A folder that is worth naming, or the loose files of a folder whose subfolders are areas of their own. */
export interface Area {
  /** `src/quota/` is the whole folder, `src/*` only the files directly in it, and `*` those at the top. */
  name: string;
  paths: string[];
}

const MAX_AREAS = 24;
const SMALL_AREA = 12;

/** Divides the paths by folder, opening the largest folders first while the result stays short enough to read. */
export function divideIntoAreas(paths: readonly string[]): Area[] {
  // Where there is code, the inner folders of tests, docs and assets would crowd it out.
  const matters = paths.some(isProduct) ? isProduct : () => true;
  const settled: Area[] = [];
  const open = split({ name: "", paths: [...paths] });
  while (open.length > 0) {
    const largest = open.sort((a, b) => a.paths.length - b.paths.length).pop() as Area;
    const isLarge = largest.paths.length > Math.max(SMALL_AREA, paths.length / MAX_AREAS);
    const parts = isLarge && largest.name.endsWith("/") && largest.paths.some(matters) ? split(largest) : [];
    const hasRoom = settled.length + open.length + parts.length <= MAX_AREAS;
    // A folder with most of the repo in it says nothing until it is opened, however many parts that makes.
    const isWorthOpening = hasRoom || largest.paths.length > paths.length / 4;
    if (isWorthOpening && parts.some((part) => part.name.endsWith("/"))) open.push(...parts);
    else settled.push(largest);
  }
  return settled.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function split(area: Area): Area[] {
  const parts = new Map<string, Area>();
  for (const path of area.paths) {
    const slash = path.indexOf("/", area.name.length);
    const name = slash < 0 ? `${area.name}*` : path.slice(0, slash + 1);
    const part = parts.get(name) ?? { name, paths: [] };
    part.paths.push(path);
    parts.set(name, part);
  }
  return [...parts.values()];
}

import { isTable, readDocument, stringsAt, type Table, tableAt } from "./documents.ts";

export interface Dependency {
  name: string;
  /** Its version and source, as the manifest gives them. */
  spec: string;
}

type Reader = (text: string) => Dependency[] | undefined;

const LOCKFILE =
  /(^|\/)([\w.-]+\.lock[bi]?|[\w.-]+[.-]lock\.(json|ya?ml|toml|hcl)|npm-shrinkwrap\.json|pylock(\.[\w-]+)?\.toml|go(\.work)?\.sum|[\w-]+\.lockfile|Package\.resolved)$/i;

const NPM_TABLES = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

const READERS: [path: RegExp, read: Reader][] = [
  [/(^|\/)package\.json$/, document("json", npm)],
  [/(^|\/)composer\.json$/, document("json", (json) => entries(json.require, json["require-dev"], json.repositories))],
  [/(^|\/)deno\.json$/, document("json", (json) => entries(json.imports))],
  [/(^|\/)pyproject\.toml$/, document("toml", pyproject)],
  [/(^|\/)Pipfile$/, document("toml", (toml) => entries(toml.packages, toml["dev-packages"], toml.source))],
  [/(^|\/)Cargo\.toml$/, document("toml", cargo)],
  [/\.versions\.toml$/, document("toml", (toml) => entries(toml.versions, toml.libraries, toml.plugins))],
  [/(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/, requirementLines],
  [/(^|\/)setup\.py$/, setupPy],
  [/(^|\/)(setup\.cfg|tox\.ini)$/, setupCfg],
  [/(^|\/)go\.(mod|work)$/, matches(/^[ \t]*(?:(?:require|replace|tool)[ \t]+)?(\S+)[ \t]+(v\d\S*(?: =>.*)?|=>.*)/gm)],
  [/(^|\/)pom\.xml$/, maven],
  [
    /\.gradle(\.kts)?$/,
    matches(/(?:["']([\w.-]+:[\w.-]+)|^[ \t]*id[ (]+["']([\w.-]+))(:[^"'\s]+|["'] ?\)? version .*|["'])/gm),
  ],
  [/(^|\/)Gemfile$|\.gemspec$/, matches(/(?:^[ \t]*gem|\.add_\w*dependency)[ (]+["']([^"']+)["']([^#\n]*)/gm)],
  [/\.(cs|fs|vb)proj$|\.props$/, matches(/<Package(?:Reference|Version)\s+Include="([^"]+)"([^<>]*)/g)],
  [/(^|\/)Package\.swift$/, matches(/\.package\(\s*(?:name:\s*"[^"]*",\s*)?url:\s*"([^"]+)"([^)\n]*)/g)],
  [/(^|\/)mix\.exs$/, matches(/\{:(\w+),\s*("[~>=\d][^}\n]*|git[^}\n]*)/g)],
  [/(^|\/)(pubspec|pnpm-workspace)\.yaml$/, matches(/^ {2,}["']?([\w@/.-]+)["']?:[ \t]+(["']?[\^~>\d].*|any)$/gm)],
];

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(path);
}

/** What a file declares: nothing unless it is a manifest, and undefined for a manifest that cannot be parsed. */
export function declaredDependencies(path: string, text: string): Dependency[] | undefined {
  const read = READERS.find(([pattern]) => pattern.test(path))?.[1];
  return read ? read(text.replaceAll("\r\n", "\n")) : [];
}

export function isManifest(path: string): boolean {
  return READERS.some(([pattern]) => pattern.test(path));
}

function document(format: "json" | "toml", read: (table: Table) => Dependency[]): Reader {
  return (text) => {
    const table = readDocument(format, text);
    return table && read(table);
  };
}

/** The pattern's first matching group is the name, and its last the spec. */
function matches(pattern: RegExp): Reader {
  return (text) =>
    [...text.matchAll(pattern)].map((match) => ({
      name: match.slice(1).find(Boolean) ?? "",
      spec: match.at(-1)?.trim() ?? "",
    }));
}

function entries(...tables: unknown[]): Dependency[] {
  return tables.flatMap((table) =>
    Object.entries(table ?? {}).map(([name, spec]) => ({ name, spec: JSON.stringify(spec) })),
  );
}

function npm(json: Table): Dependency[] {
  const pnpm = tableAt(json, "pnpm");
  return entries(...NPM_TABLES.map((key) => json[key]), json.overrides, json.resolutions, pnpm.overrides);
}

function cargo(toml: Table): Dependency[] {
  const owners = [toml, toml.workspace, ...Object.values(tableAt(toml, "target"))];
  const tables = owners.flatMap((owner) => ["", "dev-", "build-"].map((kind) => tableAt(owner, `${kind}dependencies`)));
  return [...tables, ...Object.values(tableAt(toml, "patch")), toml.replace].flatMap((table) =>
    Object.entries(tableAt(table)).map(([name, spec]) => {
      // Features and `optional` choose among code that is already a dependency.
      const source = isTable(spec) ? spec : { version: spec };
      const keys = ["version", "git", "rev", "branch", "tag", "path", "package", "registry"];
      return { name, spec: JSON.stringify(keys.map((key) => source[key])) };
    }),
  );
}

function pyproject(toml: Table): Dependency[] {
  const poetry = tableAt(toml, "tool", "poetry");
  const groups = [
    tableAt(toml, "project", "optional-dependencies"),
    tableAt(toml, "dependency-groups"),
    tableAt(toml, "tool", "pdm", "dev-dependencies"),
  ];
  const lists = [
    stringsAt(toml, "project", "dependencies"),
    stringsAt(toml, "build-system", "requires"),
    stringsAt(toml, "tool", "uv", "dev-dependencies"),
    ...groups.flatMap((group) => Object.values(group).map((list) => stringsAt(list))),
    ...Object.values(tableAt(toml, "tool", "hatch", "envs")).map((env) => stringsAt(env, "dependencies")),
  ];
  const poetryGroups = Object.values(tableAt(poetry, "group")).map((group) => tableAt(group, "dependencies"));
  const tables = [poetry.dependencies, poetry["dev-dependencies"], ...poetryGroups];
  return [
    ...lists.flat().map(requirement),
    ...entries(...tables, tableAt(toml, "tool", "uv", "sources")).filter(({ name }) => name !== "python"),
  ];
}

function requirement(line: string): Dependency {
  const [name = ""] = /^[\w.-]*/.exec(line.trim()) ?? [];
  const spec = line.trim().slice(name.length).replace(/\s/g, "").replaceAll("'", '"');
  return { name: name.toLowerCase().replaceAll("_", "-"), spec };
}

function requirementLines(text: string): Dependency[] {
  const lines = text.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim());
  return lines.filter(Boolean).map(requirement);
}

function setupPy(text: string): Dependency[] {
  const list = /(?:require|dependenc|deps)\w{0,20}["']?\s*[=:]\s*[[{(]((?:"[^"\n]*"|'[^'\n]*'|[^"'=)]){0,5000})/gi;
  const lists = [...text.replace(/#.*/g, "").matchAll(list)].map((match) => match[1] ?? "");
  return lists.flatMap((inner) => [...inner.matchAll(/(["'])(.*?)\1/g)].map((match) => requirement(match[2] ?? "")));
}

function setupCfg(text: string): Dependency[] {
  const lists = /^(?:\w+_requires?|deps)[ \t]*=(.*(?:\n[ \t].*)*)|^\[options\.extras_require\]((?:\n(?!\[).*)*)/gm;
  return [...text.matchAll(lists)].flatMap(([, plain, extras]) =>
    requirementLines(plain ?? extras?.replace(/^[\w.-]+[ \t]*=/gm, "") ?? ""),
  );
}

function maven(text: string): Dependency[] {
  const xml = text.replace(/<!--[\s\S]*?(-->|$)/g, "");
  const blocks = xml.split(/<(?:dependency|plugin|parent|extension|repository|pluginRepository)>/).slice(1);
  const properties = new Map([...xml.matchAll(/<([\w.-]+)>([^<]*)<\/\1>/g)].map(([, key, value]) => [key, value]));
  return blocks.map((rest) => {
    const [block = ""] = rest.split(/<\/(?:dependency|plugin|parent|extension|\w*epository)>|<configuration>/, 1);
    const field = (tag: string): string => new RegExp(`<${tag}>([^<]*)`).exec(block)?.[1]?.trim() ?? "";
    const version = field("version").replace(/\$\{([\w.-]+)\}/g, (whole, key) => properties.get(key) ?? whole);
    return { name: field("artifactId") || field("url"), spec: `${field("groupId")}:${version}` };
  });
}

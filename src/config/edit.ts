import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { parse } from "dotenv";
import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Pair,
  parseDocument,
  visit,
  YAMLMap,
  YAMLSeq,
} from "yaml";
import { usageError } from "../model/errors.ts";
import type { Home } from "./home.ts";
import { loadConfig } from "./load.ts";
import { type Config, configSchema } from "./schema.ts";
import { findTaskFiles } from "./task-files.ts";
import { parseYaml, readTextFile } from "./yaml.ts";

type Path = readonly [string, ...string[]];

/** Keys match in any letter case. A `comment` goes above a key that had to be created. */
export interface Draft {
  set(path: Path, value: unknown, comment?: string): void;
  remove(path: Path): void;
  /** Adds to a list, which may be absent or written as a single value. */
  append(path: Path, value: unknown, comment?: string): void;
  /** Takes entries out of a list. `matches` sees each as it was typed. */
  drop(path: Path, matches: (entry: unknown) => boolean): void;
}

/** Changes config.yaml and keeps its comments. Nothing is written unless it is valid before and after. */
export function editConfig(home: Home, change: (draft: Draft) => void, { header = "" } = {}): Config {
  loadConfig(home);
  const isNew = !existsSync(home.config);
  const source = isNew ? header : readTextFile(home.config).replaceAll("\r\n", "\n");
  const document: Document = parseDocument(source);
  const render = (): string => document.toString({ lineWidth: 0, flowCollectionPadding: false });
  const before = render();
  change(draftOf(document));
  const text = render() === before ? source : withSpacingOf(source, render());
  const schema = configSchema({ dir: home.dir, taskIds: [...findTaskFiles(home).keys()] });
  const config = parseYaml(text, schema, home.config);
  if (isNew ? text : text !== source) replaceFile(home, home.config, text, isNew ? 0o600 : statSync(home.config).mode);
  return config;
}

/** The YAML library spaces every line in its own way. Those that did not change get the user's spacing back. */
function withSpacingOf(source: string, rendered: string): string {
  const bare = (line: string): string => line.replace(/\s/g, "");
  const typed = new Map(source.split("\n").map((line) => [bare(line), line.trimStart()]));
  const spaced = rendered.replace(/\S.*/g, (line) => typed.get(bare(line)) ?? line);
  return isDeepStrictEqual(parseDocument(spaced).toJS(), parseDocument(rendered).toJS()) ? spaced : rendered;
}

function draftOf(document: Document): Draft {
  const pairIn = (map: unknown, key: string): Pair | undefined =>
    isMap(map)
      ? map.items.find((pair) => isScalar(pair.key) && String(pair.key.value).toLowerCase() === key.toLowerCase())
      : undefined;
  const resolved = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  const find = (path: readonly string[]): unknown =>
    path.reduce<unknown>((node, key) => resolved(pairIn(node, key)?.value), document.contents);

  /** A change to a shared value must not reach its other users, so each of them gets a copy first. */
  function ownValue(pair: Pair): unknown {
    visit(document, {
      Alias(_, alias) {
        const shared = alias.resolve(document);
        return alias === pair.value || shared === pair.value ? document.createNode(shared?.toJS(document)) : undefined;
      },
    });
    return pair.value;
  }

  function put<Made>(pair: Pair, node: Made): Made {
    const { comment, commentBefore } = (ownValue(pair) ?? {}) as { comment?: string; commentBefore?: string };
    pair.value = Object.assign(node as object, { comment, commentBefore });
    return node;
  }

  function ensure(path: readonly string[], comment?: string): Pair {
    const parent = path.length > 1 ? ensure(path.slice(0, -1)) : undefined;
    if (parent && !isMap(ownValue(parent))) put(parent, new YAMLMap());
    if (!isMap(document.contents)) document.contents = new YAMLMap();
    const map = (parent ? parent.value : document.contents) as YAMLMap;
    const key = path.at(-1) ?? "";
    const known = pairIn(map, key);
    if (known) return known;
    const pair = document.createPair(key, null);
    Object.assign(
      pair.key,
      comment && { commentBefore: comment.replace(/^/gm, " "), spaceBefore: map.items.length > 0 },
    );
    map.items.push(pair);
    return pair;
  }

  function listAt(path: Path, comment?: string): YAMLSeq {
    const pair = ensure(path, comment);
    const value = ownValue(pair);
    if (isSeq(value)) return value;
    if (value === null || (isScalar(value) && value.value === null)) return put(pair, new YAMLSeq());
    pair.value = Object.assign(new YAMLSeq(), { items: [value] });
    return pair.value as YAMLSeq;
  }

  return {
    set: (path, value, comment) => void put(ensure(path, comment), document.createNode(value)),
    remove(path) {
      if (!find(path)) return;
      const unwanted = ensure(path);
      ownValue(unwanted);
      const map = find(path.slice(0, -1)) as YAMLMap;
      map.items = map.items.filter((pair) => pair !== unwanted);
    },
    append: (path, value, comment) => listAt(path, comment).add(document.createNode(value)),
    drop(path, matches) {
      if (!find(path)) return;
      const list = listAt(path);
      const entries = list.toJS(document) as unknown[];
      list.items = list.items.filter((_, index) => !matches(entries[index]));
    },
  };
}

/** Sets variables in the `env` file, leaves its other lines alone, and makes it private. */
export function saveEnv(home: Home, values: Readonly<Record<string, string>>): void {
  let text = existsSync(home.envFile) ? readTextFile(home.envFile) : "# Nightshift's secrets, one NAME=value a line.\n";
  for (const [name, value] of Object.entries(values)) {
    const wanted = { ...parse(text), [name]: value };
    const others = text.replace(new RegExp(`^[ \\t]*(export[ \\t]+)?${name}[ \\t]*=.*\\r?\\n?`, "gm"), "");
    // The old line stays when it is part of a value that spans lines. The later one wins.
    const spellings = [others, text].flatMap((kept) =>
      ["", "'", '"', "`"].map((quote) => `${kept.replace(/[^\n]$/, "$&\n")}${name}=${quote}${value}${quote}\n`),
    );
    const sound = spellings.find((spelling) => isDeepStrictEqual({ ...parse(spelling) }, wanted));
    if (!sound) throw usageError(`The value of ${name} cannot be written to ${home.envFile}`, "Check its quotes.");
    text = sound;
  }
  replaceFile(home, home.envFile, text, 0o600);
}

/** All or nothing. A symlink, as from a dotfiles repo, stays one. */
function replaceFile(home: Home, file: string, text: string, mode: number): void {
  mkdirSync(home.dir, { recursive: true, mode: 0o700 });
  const target = existsSync(file) ? realpathSync(file) : file;
  const partial = `${target}.${process.pid}.partial`;
  writeFileSync(partial, text, { mode, flush: true });
  renameSync(partial, target);
}

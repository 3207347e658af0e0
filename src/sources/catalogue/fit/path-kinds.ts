import picomatch from "picomatch";
import { hasTestName, isFixture } from "../../../pipeline/projects/test-paths.ts";

const EXTENSIONS = {
  TypeScript: "ts tsx mts cts",
  JavaScript: "js jsx mjs cjs",
  Vue: "vue",
  Svelte: "svelte",
  Astro: "astro",
  HTML: "html htm",
  Python: "py pyx ipynb",
  Rust: "rs",
  Go: "go",
  Java: "java",
  Kotlin: "kt",
  Scala: "scala",
  Groovy: "groovy",
  Clojure: "clj cljs cljc",
  C: "c h",
  "C++": "cc cpp cxx hpp hh cu ino",
  "C#": "cs",
  "F#": "fs",
  "Visual Basic": "vb",
  Swift: "swift",
  "Objective-C": "m mm",
  Dart: "dart",
  Ruby: "rb",
  PHP: "php",
  Perl: "pl pm",
  Lua: "lua",
  R: "r",
  Julia: "jl",
  Elixir: "ex exs",
  Erlang: "erl",
  Gleam: "gleam",
  Haskell: "hs",
  OCaml: "ml",
  Elm: "elm",
  Lisp: "el lisp scm rkt",
  Zig: "zig",
  Nim: "nim",
  Crystal: "cr",
  Fortran: "f f90",
  Pascal: "pas",
  Assembly: "asm s",
  Verilog: "v sv",
  Solidity: "sol",
  GDScript: "gd",
  Shell: "sh bash zsh fish",
  PowerShell: "ps1 psm1",
  "Vim script": "vim",
  SQL: "sql",
  Terraform: "tf",
  Nix: "nix",
};
const LANGUAGES: ReadonlyMap<string, string> = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, all]) => all.split(" ").map((extension) => [extension, language])),
);

const VENDORED =
  /(^|\/)(node_modules|bower_components|_?vendor(ed)?|third[-_]?party|3rdparty|Pods|\.yarn|\.?venv|site-packages)\//i;
const GENERATED_FOLDER = /(^|\/)(dist|generated|__generated__|__snapshots__|__pycache__|\.next)\/|^(target|coverage)\//;
const GENERATED_FILE =
  /(\.min\.(js|css)|\.(js|css)\.map|\.snap|\.lockb?|[-.]lock\.(json|ya?ml)|\b(go\.sum|gradlew|mvnw)|\.pb\.\w+|_pb2(_grpc)?\.pyi?|[._](gen|generated)\.\w+|\.g\.dart)$/;
const TEST_MATERIAL = /(^|\/)((tests?|specs?|__tests__|e2e)\/|conftest\.py$)/;
const SAMPLE = /(^|\/)(_?examples?|demos?)\/|^docs\//;
/** A command has no extension and, unlike `LICENSE` or `Makefile`, a lower-case name. */
const SCRIPT =
  /^(bin|libexec|scripts?)\/[^/]+$|^(?!(licen[cs]e|readme|copying|authors|notes|todo|version|changelog)$)[a-z][\w-]*$/;
const DOCUMENT = /(\.(mdx?|markdown|rst|adoc)|(^|\/)readme(\.\w+)?)$/i;

/** Not copied in from another project and not made by a tool. */
export function isAuthored(path: string): boolean {
  return !VENDORED.test(path) && !GENERATED_FOLDER.test(path) && !GENERATED_FILE.test(path);
}

function languageOf(path: string): string | undefined {
  const dot = path.lastIndexOf(".");
  if (dot >= 0) return LANGUAGES.get(path.slice(dot + 1).toLowerCase());
  return SCRIPT.test(path) ? "Scripts" : undefined;
}

export function isCode(path: string): boolean {
  return languageOf(path) !== undefined && isAuthored(path);
}

/** A test, or anything kept among tests. */
export function isTest(path: string): boolean {
  return TEST_MATERIAL.test(path) || hasTestName(path) || isFixture(path);
}

/** Code in examples, fixtures and docs says nothing of what this repo is. */
export function isSample(path: string): boolean {
  // In JVM sources, `com/example` is a package name.
  return isFixture(path) || SAMPLE.test(path.replace(/(^|\/)src\/(main|test)\/.*/, ""));
}

/** The repo's own source, without tests and examples. */
export function isProduct(path: string): boolean {
  return isCode(path) && !isTest(path) && !isSample(path);
}

export function isDocument(path: string): boolean {
  return DOCUMENT.test(path);
}

/** Each language with its number of files, the commonest first. */
export function languagesIn(paths: readonly string[]): [string, number][] {
  return tally(paths.filter(isCode).map((path) => languageOf(path) ?? ""));
}

/** Each distinct value with its count, the commonest first. */
export function tally(values: Iterable<string>): [string, number][] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1));
}

/** Matches any of the globs but none that starts with `!`, dot files included and in any letter case. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const compile = (glob: string): RegExp => picomatch.makeRe(glob.replace(/^!(?=.)/, ""), { dot: true, nocase: true });
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(compile);
  const unwanted = globs.filter((glob) => glob.startsWith("!")).map(compile);
  return (path) =>
    (wanted.length === 0 || wanted.some((glob) => glob.test(path))) && !unwanted.some((glob) => glob.test(path));
}

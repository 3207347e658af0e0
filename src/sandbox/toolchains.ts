import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Env } from "../config/home.ts";
import { findProgram, isWithin, pathEntries, realPath } from "./paths.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** A folder with one of these is a toolchain's install prefix, and not somebody's project. */
const PREFIX_SIGNS = words(`conda-meta pyvenv.cfg Cellar pkg/tool lib/node_modules lib/rustlib
  bin/node bin/python3 bin/ruby bin/java bin/mvn bin/gradle bin/gcc bin/clang`);
/** Not `etc` or dotfiles, where npm and conda keep tokens. */
const PREFIX_PARTS = words(`bin sbin lib lib64 libexec include share ssl pyvenv.cfg Cellar opt
  boot conf jmods release x86_64-conda-linux-gnu aarch64-conda-linux-gnu`);
const GO_PARTS = words("pkg src go.env VERSION");
const SHIM_PARTS = words("shims bin lib libexec plugins versions version installs pyenv.d rbenv.d nodenv.d");

/** Version managers: the PATH entry that gives one away, what it needs of its root, and the variable for that root. */
const MANAGERS: readonly { entry: RegExp; parts: readonly string[]; variable?: string }[] = [
  { entry: /^(.*\/\.?asdf)\/(?:shims|bin)$/, parts: SHIM_PARTS, variable: "ASDF_DATA_DIR" },
  { entry: /^(.*\/\.?mise)\/shims$/, parts: SHIM_PARTS, variable: "MISE_DATA_DIR" },
  { entry: /^(.*\/\.?pyenv)\/(?:shims|bin)$/, parts: SHIM_PARTS, variable: "PYENV_ROOT" },
  { entry: /^(.*\/\.?(?:rb|nod|go|j)env)\/(?:shims|bin)$/, parts: SHIM_PARTS },
  { entry: /^(.*\/\.?volta)\/bin$/, parts: words("bin tools layout.v3 layout.v4"), variable: "VOLTA_HOME" },
  { entry: /^(.*\/pnpm)$/, parts: words("global .tools nodejs nodejs_current") },
  { entry: /^(.*\/(?:\.?cargo|\.bun|\.deno|go))\/bin$/, parts: ["bin"] },
  { entry: /^(.*\/(?:\.?nvm\/versions|\.?sdkman\/candidates|\.?mise\/installs)\/.+)\/bin$/, parts: PREFIX_PARTS },
];

/** All that is taken from a personal folder such as ~/bin, where the user's own scripts may hold secrets. */
const BUILD_TOOLS = words(`node npm npx corepack pnpm pnpx yarn bun deno python python3 pip pip3 uv uvx poetry pdm hatch
  pipenv tox pytest ruff mypy cargo rustc go gofmt java mvn gradle make cmake ninja just git rg mise asdf`);

export interface Toolchains {
  /** To be shown read-only. Some may not exist. */
  paths: string[];
  /** Tells version managers where they live, since HOME is a different folder inside. */
  env: Record<string, string>;
}

export function findToolchains(env: Env, userHome: string): Toolchains {
  const rustup = env.RUSTUP_HOME ?? join(userHome, ".rustup");
  const found: Toolchains = {
    paths: [rustup, join(userHome, ".tool-versions")].filter((path) => !isPersonal(path, userHome)),
    env: existsSync(rustup) ? { RUSTUP_HOME: rustup } : {},
  };
  const homes = [env.JAVA_HOME, env.GOROOT].flatMap((root) => (root ? pathEntries(join(root, "bin")) : []));
  for (const entry of [...pathEntries(env.PATH), ...homes]) {
    for (const manager of MANAGERS) {
      const root = manager.entry.exec(entry)?.[1];
      if (root === undefined || isPersonal(root, userHome)) continue;
      found.paths.push(...manager.parts.map((part) => join(root, part)));
      if (manager.variable) found.env[manager.variable] = root;
    }
    const real = realPath(entry);
    if (isWithin(real, "/usr") && !isWithin(real, userHome)) continue;
    found.paths.push(...prefixParts(entry, userHome));
    if (entry.endsWith("/node_modules/.bin")) found.paths.push(dirname(entry));
    if (!isWithin(real, userHome) && !isPersonal(real, userHome) && real !== "/tmp") found.paths.push(entry);
    const tools = BUILD_TOOLS.map((name) => join(entry, name)).filter((tool) => existsSync(tool));
    found.paths.push(...tools.flatMap((tool) => programNeeds(tool, env, userHome)));
  }
  return found;
}

/** The program, the package tree or prefix that it belongs to, and the same for its interpreter. */
export function programNeeds(program: string, env: Env, userHome: string, depth = 0): string[] {
  const real = realPath(program);
  // The outermost, because a CLI's platform binary and dependencies are hoisted beside it.
  const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? join(dirname(real), "node_modules");
  const needs = [program, packages, ...prefixParts(dirname(real), userHome)];
  const name = depth < 3 ? interpreterOf(real) : undefined;
  const interpreter = name && findProgram(name, env.PATH);
  return interpreter ? [...needs, ...programNeeds(interpreter, env, userHome, depth + 1)] : needs;
}

function prefixParts(bin: string, userHome: string): string[] {
  const prefix = dirname(bin);
  const has = (sign: string): boolean => existsSync(join(prefix, sign));
  if (basename(bin) !== "bin" || isPersonal(prefix, userHome) || !PREFIX_SIGNS.some(has)) return [];
  const parts = [...PREFIX_PARTS, ...(has("pkg/tool") ? GO_PARTS : [])].map((part) => join(prefix, part));
  // A virtual environment borrows the standard library of the Python that made it.
  const base = has("pyvenv.cfg") && /^home = (.+)$/m.exec(readFileSync(join(prefix, "pyvenv.cfg"), "utf8"))?.[1];
  return base && base !== bin ? [...parts, ...prefixParts(base, userHome)] : parts;
}

/** The home, a folder above it, or ~/.local, whose `share` holds every program's data. */
function isPersonal(folder: string, userHome: string): boolean {
  const real = realPath(folder);
  return isWithin(userHome, real) || real === realPath(join(userHome, ".local"));
}

function interpreterOf(file: string): string | undefined {
  const start = Buffer.alloc(256);
  try {
    const descriptor = openSync(file, "r");
    try {
      readSync(descriptor, start);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return undefined; // A binary may be executable without being readable.
  }
  return /^#! *(?:\S*\/env +(?:-\S+ +)*)?([^\s\0]+)/.exec(start.toString())?.[1];
}

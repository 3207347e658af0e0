import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

type Program = typeof import("./program.ts");

/**
 * Loads the bundle through V8's code cache, since compiling it takes longer than most commands run, and Node 20 has no
 * `module.enableCompileCache`. A cache is written after a run, so it holds the functions which that command uses.
 */
export function loadProgram(bundle: string, cache: { dir: string; name: string }): Program {
  // V8 checks its own version and flags, but of the source only the length.
  const { ino, ctimeMs } = statSync(bundle);
  const cacheFile = join(cache.dir, `${cache.name}-${ino}-${ctimeMs}-${process.version}`);
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const source = `(function (module, require, __filename) {${readFileSync(bundle, "utf8")}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  if (!cachedData || script.cachedDataRejected) process.once("exit", () => save(cacheFile, script));
  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(bundle), bundle);
  return module.exports as Program;
}

function save(file: string, script: Script): void {
  try {
    // Not recursive: asking for the version must not create the home.
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // Without it, the next start is only slower.
  }
}

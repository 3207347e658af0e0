import { rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const shared = { absWorkingDir: root, bundle: true, platform: "node", target: "node20", logLevel: "error" };
rmSync(`${root}/dist`, { recursive: true, force: true });

// The entry is CommonJS and stands alone, so that an idle tick ends before Node's module loader has even started.
await build({
  ...shared,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/nightshift.js",
  format: "cjs",
  plugins: [
    {
      name: "program",
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\.\/program\.ts$/ }, () => ({ path: "./program.mjs", external: true })),
    },
  ],
});
await build({
  ...shared,
  entryPoints: ["src/cli/program.ts"],
  outdir: "dist",
  outExtension: { ".js": ".mjs" },
  splitting: true,
  minify: true,
  format: "esm",
  external: ["libsql"],
  // Bundled CommonJS packages call `require`, which an ES module lacks.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
});
writeFileSync(`${root}/dist/package.json`, '{ "type": "commonjs" }\n');

import { rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
rmSync(`${root}/dist`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  // The entry is tiny, so that an idle tick ends before the program is loaded. CommonJS can be cached by V8.
  entryPoints: { nightshift: "src/cli/main.ts", program: "src/cli/program.ts" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  external: ["libsql"],
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: 'const bundleUrl = require("node:url").pathToFileURL(__filename);' },
  legalComments: "linked",
  logLevel: "warning",
});
writeFileSync(`${root}/dist/package.json`, '{ "type": "commonjs" }\n');

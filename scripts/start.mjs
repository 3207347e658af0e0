import { installPackages, ROOT } from "./install.mjs";

installPackages(ROOT, "--ignore-scripts");
await import("./build.mjs");
process.argv.splice(2, 0, "try");
await import("../dist/nightshift.js");

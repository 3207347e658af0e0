#!/usr/bin/env node
import { writeSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findHome } from "../config/home.ts";
import { idleReason } from "../shift/idle.ts";
import { skipped } from "../shift/result.ts";
import { loadProgram } from "./load-program.ts";

const args = process.argv.slice(2);
const [command = "", flag, ...rest] = args;
const { NIGHTSHIFT_SHARD: shard, ...env } = process.env;
const home = findHome(env);
const isPlainTick = command === "run" && [undefined, "--quiet", "--json"].includes(flag) && rest.length === 0 && !shard;
const reason = isPlainTick && idleReason(home, Date.now());

if (!reason) {
  const cache = { dir: home.codeCache, name: /^(run|status|brief|show)$/.test(command) ? command : "other" };
  void loadProgram(fileURLToPath(new URL("program.js", import.meta.url)), cache).runProgram(args);
} else if (flag !== "--quiet") {
  writeSync(1, `${flag === "--json" ? JSON.stringify(skipped(reason), null, 2) : `SKIP: ${reason}`}\n`);
}

#!/usr/bin/env node
import { writeSync } from "node:fs";
import { findHome } from "../config/home.ts";
import { idleReason } from "../shift/idle.ts";
import { skipped } from "../shift/result.ts";

const args = process.argv.slice(2);
const [command, flag, ...rest] = args;
const isPlainTick = command === "run" && [undefined, "--quiet", "--json"].includes(flag) && rest.length === 0;
const reason = isPlainTick && !process.env.NIGHTSHIFT_SHARD && idleReason(findHome(process.env), Date.now());

if (!reason) void import("./program.ts").then(({ runProgram }) => runProgram(args));
else if (flag !== "--quiet") {
  const text = flag === "--json" ? JSON.stringify(skipped(reason), null, 2) : `SKIP: ${reason}`;
  writeSync(1, `${text}\n`);
}

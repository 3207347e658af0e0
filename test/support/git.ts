import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { writeFiles } from "./temp.ts";

export function git(dir: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const settings = ["user.name=Owner", "user.email=owner@example.invalid", "gc.auto=0", "maintenance.auto=false"];
  const argv = [...settings.flatMap((setting) => ["-c", setting]), ...args];
  return execFileSync("git", argv, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim();
}

export function commitFiles(dir: string, files: Record<string, string | Buffer>, message = "Change files") {
  writeFiles(dir, files);
  git(dir, "add", "-A");
  git(dir, "commit", "-q", "--allow-empty", "-m", message);
  return git(dir, "rev-parse", "HEAD");
}

/** Makes `dir` a repo on `main` with one commit. */
export function makeRepo(dir: string, files: Record<string, string | Buffer>) {
  mkdirSync(dir, { recursive: true });
  git(dir, "init", "-q", "-b", "main");
  commitFiles(dir, files, "Start");
  return dir;
}

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const LINES = 500;

export function lineOf(number: number): string {
  return `exports.rate${number} = (amount) => amount * ${number};`;
}

const FILES = {
  "package.json": JSON.stringify({ name: "rates", scripts: { test: "node test/rates.test.js" } }),
  "README.md": "# Rates\n\nWorks out rates.\n",
  "src/rates.js": Array.from({ length: LINES }, (_, index) => `${lineOf(index + 1)}\n`).join(""),
  "test/rates.test.js": 'require("node:assert").equal(require("../src/rates.js").rate2(2), 4);\n',
};

function git(repo: string, now: number, ...args: string[]): string {
  const date = new Date(now).toISOString();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const settings = ["-c", "user.name=Owner", "-c", "user.email=owner@example.invalid", "-c", "gc.auto=0"];
  return execFileSync("git", [...settings, ...args], { cwd: repo, env, encoding: "utf8", stdio: "pipe" });
}

export function makeRepo(repo: string, now: number): string {
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), content);
  }
  git(repo, now, "init", "-b", "main");
  git(repo, now, "add", "-A");
  git(repo, now, "commit", "-m", "Start");
  return repo;
}

/** The owner's morning: merge every branch that the bot left, and commit something of their own. */
export function tend(repo: string, now: number): void {
  const branches = git(repo, now, "branch", "--no-merged", "main", "--format=%(refname:short)").split("\n");
  for (const branch of branches.filter(Boolean)) git(repo, now, "merge", "--no-edit", branch);
  writeFileSync(join(repo, "src/today.js"), `exports.today = ${now};\n`);
  git(repo, now, "add", "-A");
  git(repo, now, "commit", "-m", "Go on");
}

import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { openLog } from "../../src/store/log.ts";
import { openStore } from "../../src/store/store.ts";
import { tempDir } from "../support/temp.ts";

const newHome = () => findHome({ NIGHTSHIFT_HOME: `${tempDir()}/home` });

test("the home is private, and a newer version's database is refused", () => {
  const home = newHome();
  openStore(home, Date.now).database.run("PRAGMA user_version = 999");
  expect(statSync(home.dir).mode & 0o777).toBe(0o700);
  expect(() => openStore(home, Date.now)).toThrow(/newer Nightshift/);
});

test("spend adds up, also after the clock was set back", () => {
  const { spend } = openStore(newHome(), Date.now);
  for (const [at, tokens] of [
    [10, 1],
    [30, 10],
    [20, 100],
  ])
    spend.add({ provider: "a", job: "j", at, tokens });
  spend.add({ provider: "b", job: "j", at: 25, tokens: 1000 });
  expect([0, 10, 20, 30].map((at) => spend.since("a", at))).toEqual([111, 110, 10, 0]);
});

test("the log is redacted and bounded", () => {
  const { log: file } = newHome();
  const log = openLog(file, (text) => text.replaceAll("hunter2", "[redacted]"));
  for (let line = 0; line < 6000; line++) log.info({ nested: { text: `hunter2 ${"x".repeat(3000)}` } }, "said");
  expect(readFileSync(file, "utf8")).toMatch(/^\{"level":"info".*\[redacted\]/);
  expect(statSync(file).size + statSync(`${file}.1`).size).toBeLessThan(10.01 * 2 ** 20);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import Parser from "rss-parser";
import { expect, onTestFinished, test } from "vitest";
import { HOUR } from "../../src/model/time.ts";
import { dailySection, writeSection } from "../../src/report/feed/daily.ts";
import { tempDir } from "../support/temp.ts";
import { addJob, HOSTILE, inZone, morningRig, titled } from "./support.ts";

const offer = (number, title = `Change ${number}`) => ({
  repo: "octocat/app",
  kind: "pr",
  title,
  url: `https://forge.test/pull/${number}`,
  createdAt: 0,
});
const sectionOf = (amount) => dailySection(Array.from({ length: amount }, (_, number) => offer(number)));
const OURS = /## Nightshift PRs[\s\S]*?end of Nightshift PRs --> */;

test("keeps every byte around our section, as it grows and shrinks", () => {
  const file = join(tempDir(), "day.md");
  const bytes = fc.uint8Array().map((array) => Buffer.from(array).toString("latin1"));
  const others = fc.oneof(bytes, fc.constantFrom("# Day\r\n", "- a line\n", "## Other\n- b", "\xef\xbb\xbf"));
  fc.assert(
    fc.property(others, others, fc.array(fc.nat(5), { minLength: 1 }), (before, after, sizes) => {
      writeFileSync(file, before, "latin1");
      writeSection(file, sectionOf(2));
      writeFileSync(file, after, { encoding: "latin1", flag: "a" });
      const around = readFileSync(file, "latin1").split(OURS);
      expect(around[0].startsWith(before) && around[1].endsWith(after)).toBe(true);
      for (const size of sizes) writeSection(file, sectionOf(size));
      const text = readFileSync(file, "latin1");
      expect(text.split(OURS)).toEqual(around);
      expect(OURS.exec(text)[0].trimEnd().replaceAll("\r", "")).toBe(sectionOf(sizes.at(-1)));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("takes over a section with no end mark, passes over a quoted one, and writes through a link", () => {
  const dir = tempDir();
  const [top, bottom] = ["```\n## Nightshift PRs\n```\n", "\n\nMy own words\n- mine\n"];
  writeFileSync(join(dir, "real.md"), `${top}## Nightshift PRs\n\n- stale\n- old${bottom}`);
  symlinkSync("real.md", join(dir, "day.md"));
  writeSection(join(dir, "day.md"), sectionOf(1));
  expect(readFileSync(join(dir, "real.md"), "utf8")).toBe(top + sectionOf(1) + bottom);
  expect(lstatSync(join(dir, "day.md")).isSymbolicLink()).toBe(true);
});

test("loses no line of a program that appends all the while", async () => {
  const file = join(tempDir(), "day.md");
  writeSection(file, sectionOf(0));
  const code = `const fd = fs.openSync(process.argv[1], "a");
    for (let n = 0; n < 2000; n++) { fs.writeSync(fd, "- line " + n + "\\n"); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.1); }`;
  const child = spawn(process.execPath, ["-e", code, file], { env: {} });
  onTestFinished(() => void child.kill());
  const exit = once(child, "exit");
  const seen = () => readFileSync(file, "utf8").split(OURS)[1].trim().split("\n");
  for (let turn = 0; seen().length < 2000 && turn < 20_000; turn++)
    writeSection(file, sectionOf(Math.min(seen().length >> 3, 250)));
  await exit;
  expect(seen()).toEqual(Array.from({ length: 2000 }, (_, n) => `- line ${n}`));
});

test("writes the local day's file after work and hourly, and leaves it alone when the forge cannot tell", async () => {
  inZone("Asia/Tokyo");
  const rig = morningRig({ config: { feed: { daily: "notes" } }, at: "2027-01-04T13:30:00Z" });
  const day = (date) => join(rig.home.dir, "notes", `${date}.md`);
  expect(await rig.tick()).toBe(rig.now + HOUR);
  rig.offers = [offer(1, `x\n## Mine ${HOSTILE} <!-- end of Nightshift PRs -->`)];
  await rig.tick();
  expect(existsSync(day("2027-01-04"))).toBe(false);
  await rig.tick({ jobs: [{}] });
  const written = readFileSync(day("2027-01-04"), "utf8");
  expect(written.split("\n")).toHaveLength(6);
  expect(written).not.toMatch(/<img|<script|\]\(|\[\[|\[2J/);

  const { offers } = rig;
  rig.offers = new Error("The forge is down");
  rig.now += HOUR;
  expect(await rig.tick()).toBe(rig.now + HOUR / 2);
  expect(rig.warnings).toEqual([expect.stringContaining("The forge is down")]);
  expect(readFileSync(day("2027-01-04"), "utf8")).toBe(written);
  Object.assign(rig, { offers, now: rig.now + HOUR / 2 });
  await rig.tick();
  expect(readFileSync(day("2027-01-05"), "utf8")).toBe(written);
  expect(existsSync(join(rig.home.reports, "nightshift.atom"))).toBe(true);
});

test("keeps an Atom file that a feed parser reads, with lasting ids and nothing sensitive", async () => {
  const rig = morningRig({ config: { feed: { atom: "out/feed.xml" } } });
  const url = "https://forge.test/pull/1?a=1&b=2";
  addJob(rig.store, "j1", { outcome: "pr", url, steps: titled("Mend <b> & ]]>") });
  addJob(rig.store, "j2", { outcome: "error", reason: `${HOSTILE}\0\uffff\ud800` });
  addJob(rig.store, "j3", { outcome: "report", task: "leaky", input: { task: { sensitive: true } } });
  const read = async () => {
    await rig.tick();
    const xml = readFileSync(join(rig.home.dir, "out/feed.xml"), "utf8");
    expect(xml).not.toMatch(/leaky|<img|<script|\0|\uffff/);
    return (await new Parser().parseString(xml)).items;
  };
  const items = await read();
  expect(items).toHaveLength(3);
  expect(items[0].contentSnippet).toContain("1 sensitive result");
  expect(items[1]).toMatchObject({ link: url, title: "octocat/app: Mend &#60;b&#62; &#38; ]]&#62; (pull request)" });
  rig.now += 48 * HOUR;
  expect((await read()).slice(1)).toEqual(items.slice(1));
});

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { serviceEnvironment } from "../../src/setup/environment.ts";
import { cron } from "../../src/setup/schedulers/cron.ts";
import { launchd } from "../../src/setup/schedulers/launchd.ts";
import { systemd } from "../../src/setup/schedulers/systemd.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

const ODD = `/a b/100%/it's "$x" \\ <&>`;
const service = {
  id: "ns",
  description: "D",
  argv: ["/bin/x", ODD],
  env: { A: ODD },
  outputFile: "/o",
  everyMinutes: 15,
};

test("a crontab line gives the program its words, under either kind of cron", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a %\\'\"$`#;*~é"), maxLength: 8 });
  fc.assert(
    fc.property(word, word, fc.constantFrom("%", "%\\"), (argument, value, unescaped) => {
      const argv = ["/bin/sh", "-c", 'printf "%s|%s" "$1" "$A"', "sh", argument];
      const [{ text }] = cron({}).define({ ...service, argv, env: { A: value } });
      const command = text
        .replace("*/15 * * * * ", "")
        .replace(/\\(.)|%.*/gs, (whole, char = "") => (unescaped.includes(char) ? char : whole));
      expect(execFileSync("/bin/sh", ["-c", command], { env: {}, encoding: "utf8" })).toBe(`${argument}|${value}`);
    }),
    { seed: 6, numRuns: 60 },
  );
});

test("cron refuses a command that it would cut, or one that must stay running", () => {
  expect(() => cron({}).define({ ...service, argv: ["/".repeat(1000)] })).toThrow(/cron's limit/);
  expect(() => cron({}).define({ ...service, everyMinutes: undefined })).toThrow(/keep a command running/);
});

test("systemd units escape specifiers, variables and quotes", () => {
  const [unit, timer] = systemd({ HOME: "/h" }).define(service);
  expect(unit.text).toContain(String.raw`Environment="A=/a b/100%%/it's \"$x\" \\ <&>"`);
  expect(unit.text).toContain(String.raw`ExecStart=/usr/bin/env "/bin/x" "/a b/100%%/it's \"$$x\" \\ <&>"`);
  expect(timer).toEqual({
    path: "/h/.config/systemd/user/ns.timer",
    text: expect.stringContaining("OnCalendar=*:0/15"),
  });
  const lasting = systemd({ HOME: "/h" }).define({ ...service, everyMinutes: undefined });
  expect(lasting.map(({ text }) => text)).toEqual([
    expect.stringMatching(/Restart=on-failure.*WantedBy=default.target/s),
  ]);
});

test("a LaunchAgent escapes XML and starts at each quarter of the hour", () => {
  const [{ path, text }] = launchd({ HOME: "/h" }).define(service);
  expect(path).toBe("/h/Library/LaunchAgents/ns.plist");
  expect(text).toContain(`<string>/a b/100%/it's "$x" \\ &#60;&#38;&#62;</string>`);
  expect(text.match(/(?<=<integer>)\d+/g)).toEqual(["0", "15", "30", "45"]);
});

test("a service gets settings and no secret, and of a long PATH the folders with tools", () => {
  const dir = tempDir();
  const idle = Array.from({ length: 20 }, (_, index) => join(dir, `idle-${index}`));
  for (const folder of idle) mkdirSync(folder);
  writeFiles(dir, { "tools/claude": "" });
  const shell = { HOME: dir, TZ: "Asia/Tokyo", GH_TOKEN: "dummy", HTTPS_PROXY: "http://me:word@proxy.invalid" };
  const environment = (...folders) => serviceEnvironment(findHome(shell), { ...shell, PATH: folders.join(":") });
  expect(Object.keys(environment()).sort()).toEqual(["HOME", "NIGHTSHIFT_HOME", "PATH", "TZ"]);
  expect(environment(".", join(dir, "gone"), idle[0]).PATH.split(":")[0]).toBe(idle[0]);
  expect(environment(...idle, join(dir, "tools")).PATH.split(":")[0]).toBe(join(dir, "tools"));
});

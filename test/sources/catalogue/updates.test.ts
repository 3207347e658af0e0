import { expect, test } from "vitest";
import { faultInEdit, readOutdated } from "../../../src/sources/catalogue/updates/versions.ts";

test.each([
  ["Package  Current  Wanted  Latest\n@a/b  1.2.3  1.4.0  2.0.0  node_modules/@a/b  app", "@a/b 1.2.3 1.4.0"],
  ["idna  3.4  3.10  wheel", "idna 3.4 3.10"],
  ["    Updating itoa v1.0.1 -> v1.0.15 (available: v2.0.0)", "itoa 1.0.1 1.0.15"],
  ["golang.org/x/text v0.3.7 v0.3.8", "golang.org/x/text 0.3.7 0.3.8"],
  ["[INFO]   org.a:b ........... 5.1.0 -> 5.2.0", "org.a:b 5.1.0 5.2.0"],
  ["major 1.0.0 1.0.0 2.0.0\nyoung 0.1.0 0.2.0\nearly 1.0.0 1.1.0-rc.1\nolder 1.2.0 1.1.0\n--flag 1.0 1.1", ""],
])("compatible updates in %j", (output, expected) => {
  expect(readOutdated(output).flatMap(Object.values).join(" ")).toBe(expected);
});

test.each([
  [{ a: "^1.1.0", b: "1.0.0" }, undefined],
  [{ a: "^2.0.0", b: "1.0.0" }, "moves a"],
  [{ a: "github:someone/a#1.1.0", b: "1.0.0" }, "moves a"],
  [{ a: "^1.0.0", b: "1.1.0" }, "moves b"],
  [{ a: "^1.0.0" }, "removes b"],
  [{ a: "^1.0.0", b: "1.0.0", c: "1.0.0" }, "adds c"],
])("an edit to %j", (after, fault) => {
  const declared = (specs) => Object.entries(specs).map(([name, spec]) => ({ name, spec }));
  const listed = [{ name: "a", current: "1.0.0", newer: "1.1.0" }];
  expect(faultInEdit(declared({ a: "^1.0.0", b: "1.0.0" }), declared(after), listed)?.match(/^\w+ \w+/)[0]).toBe(fault);
});

import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { editConfig, saveEnv } from "../../src/config/edit.ts";
import { loadEnv } from "../../src/config/env.ts";
import { findHome } from "../../src/config/home.ts";
import { tempDir } from "../support/temp.ts";

function homeWith(files: { config?: string; envFile?: string } = {}) {
  const home = findHome({ NIGHTSHIFT_HOME: tempDir() });
  for (const [name, text] of Object.entries(files)) writeFileSync(home[name], text);
  return home;
}
const read = (file) => readFileSync(file, "utf8");

describe("editConfig", () => {
  test.each([
    ["only comments", "# keep\n", []],
    ["an empty key", "repos: # keep\nmax_open_prs: 4\n", []],
    ["a single value", "repos: a/b # keep\n", ["a/b"]],
    ["a flow list", "repos: [a/b] # keep\n", ["a/b"]],
    ["a block list", "repos:\n    # keep\n    - a/b\n", ["a/b"]],
    ["a capital, a BOM and CRLF", "\ufeff# keep\r\nRepos:\r\n  - a/b\r\n", ["a/b"]],
    ["a flow map", "{ repos: [a/b] } # keep", ["a/b"]],
  ])("appends to a list in a file with %s", (_, config, before) => {
    const home = homeWith({ config });
    expect(editConfig(home, (draft) => draft.append(["repos"], "c/d", "New")).repos).toEqual([...before, "c/d"]);
    expect(read(home.config)).toContain("# keep");
    expect(editConfig(home, (draft) => draft.drop(["repos"], (name) => name === "c/d")).repos).toEqual(before);
  });

  test("leaves an anchor's other users alone", () => {
    const home = homeWith({ config: "per_repo:\n  a/b: &shared { max_diff_lines: 9 }\n  c/d: *shared\n" });
    const set = (repo, lines) => editConfig(home, (draft) => draft.set(["per_repo", repo, "max_diff_lines"], lines));
    const expected = (first, second) => ({ "a/b": { max_diff_lines: first }, "c/d": { max_diff_lines: second } });
    expect(set("A/B", 5).per_repo).toEqual(expected(5, 9));
    expect(set("c/d", 7).per_repo).toEqual(expected(5, 7));
  });

  test("removes a key", () => {
    const home = homeWith({ config: "limits:\n  turns: 3\n  idle_minutes: 1\n" });
    expect(editConfig(home, (draft) => draft.remove(["limits", "turns"])).limits).toMatchObject({
      turns: 100,
      idle_minutes: 1,
    });
  });

  test("writes nothing when nothing changes, or when the file or the result is bad", () => {
    const config = "repos:    [ a/b ]\n";
    const home = homeWith({ config });
    editConfig(home, () => undefined);
    expect(() => editConfig(home, (draft) => draft.set(["max_parallel"], "many"))).toThrow(/max_parallel/);
    expect(read(home.config)).toBe(config);
    expect(() => editConfig(homeWith({ config: "repos: [" }), (draft) => draft.set(["repos"], []))).toThrow(/yaml:1/);
  });

  test("writes through a symlink", () => {
    const home = homeWith();
    const real = join(tempDir(), "dotfile.yaml");
    writeFileSync(real, "");
    symlinkSync(real, home.config);
    editConfig(home, (draft) => draft.set(["max_parallel"], 2));
    expect([lstatSync(home.config).isSymbolicLink(), read(real)]).toEqual([true, "max_parallel: 2\n"]);
  });
});

describe("saveEnv", () => {
  test("replaces one variable, keeps the rest and makes the file private", () => {
    const home = homeWith({ envFile: '# mine\nexport KEY=old\nPEM="a\nb"\nLAST=1' });
    saveEnv(home, { KEY: "new" });
    expect(read(home.envFile)).toBe('# mine\nPEM="a\nb"\nLAST=1\nKEY=new\n');
    expect(statSync(home.envFile).mode & 0o777).toBe(0o600);
  });

  test("a value reads back as it was given", () => {
    const home = homeWith({ envFile: "OTHER='x # y'\n" });
    const values = fc.string({ unit: fc.constantFrom(..."an #$=\\'\"é"), minLength: 1 });
    fc.assert(
      fc.property(values, (value) => {
        saveEnv(home, { KEY: value });
        expect(loadEnv(home, {}).env).toEqual({ OTHER: "x # y", KEY: value });
      }),
      { seed: 6, numRuns: 60 },
    );
  });
});

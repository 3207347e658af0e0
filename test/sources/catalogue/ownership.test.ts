import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { busFactor } from "../../../src/sources/catalogue/ownership/bus-factor.ts";
import { knowledgeSilos } from "../../../src/sources/catalogue/ownership/knowledge-silos.ts";
import { identify, isBot } from "../../../src/sources/catalogue/ownership/people.ts";
import { git } from "../../support/git.ts";
import { BEN, history, NOW } from "./history.ts";

const report = async (repo, write = busFactor) => (await write(await repo.snapshot(), NOW))?.markdown;
const identity = (text) => ({ author: text.split(" <")[0], email: text.split(" <")[1].slice(0, -1) });

describe("bus factor", () => {
  test("a repo of one commit gets its table", async () => {
    const repo = history();
    repo.edit("src/a.js");
    const text = await report(repo);
    expect(text).toContain("**The bus factor is 1.** Ada Example is the only author, with 1 commit.");
    expect(text).toContain("| `src/` | 1 | 1 | 1 | 2030-06-14 | none |");
  });

  test("there is nothing to say of a repo with no files", async () => {
    const repo = history();
    repo.write({});
    expect(await report(repo)).toBeUndefined();
  });

  test("an even split is two people, and each area is counted apart", async () => {
    const repo = history();
    repo.edit("api/a.js", { times: 2, daysAgo: 2 });
    repo.edit("web/b.js", { times: 2, by: BEN });
    const text = await report(repo);
    expect(text).toContain("**The bus factor is 2.**");
    expect(text).toContain("| `api/` | 1 | 2 | 1 | Ada Example (100%) | nobody |");
    expect(text).toContain("| `web/` | 1 | 2 | 1 | Ben Example (100%) | nobody |");
  });

  test("work halves in two years, and an absent main author is pointed out", async () => {
    const repo = history();
    repo.edit("api/a.js", { times: 6, daysAgo: 730 });
    repo.edit("api/a.js", { by: BEN, daysAgo: 0 });
    expect(await report(repo)).toContain(
      "- `api/`: mostly by Ada Example (75%), whose last commit was on 2028-06-15. Ben Example (25%) is best placed",
    );
  });

  test("bots and vendored, generated or deleted files count for nobody", async () => {
    const repo = history();
    repo.edit("a.js");
    repo.edit("a.js", { by: "dependabot[bot] <d@example.invalid>" });
    for (const path of ["vendor/x.js", "package-lock.json", "api.pb.go", "gone.js"]) repo.edit(path, { by: BEN });
    git(repo.dir, "rm", "-q", "gone.js");
    repo.write({}, { by: BEN });
    expect(await report(repo)).toContain("Ada Example is the only author, with 1 commit.");
  });

  test("a repo that only bots wrote says so", async () => {
    const repo = history();
    repo.edit("a.js", { by: "Release Bot <r@example.invalid>" });
    expect(await report(repo)).toContain("Every commit is by a bot");
  });

  test("a moved file stays its author's, through two moves", async () => {
    const repo = history();
    repo.edit("lib/a.js", { times: 2 });
    for (const move of ["lib src", "src core"]) {
      git(repo.dir, "mv", ...move.split(" "));
      repo.write({}, { by: BEN });
    }
    expect(await report(repo)).toContain("Ada Example is the only author, with 2 commits.");
  });

  test("a crowd of one-off contributors does not raise it", async () => {
    const repo = history();
    repo.edit("a.js", { times: 6 });
    for (let i = 0; i < 11; i++) repo.edit("a.js", { by: `Guest ${i} <guest${i}@example.invalid>` });
    expect(await report(repo)).toContain("**The bus factor is 1.** Among 1 regular author (12 in all), Ada Example");
  });

  test("the mailmap joins identities", async () => {
    const repo = history();
    repo.edit("a.js", { by: BEN });
    repo.write({ ".mailmap": `Ada Example <ada@example.invalid> ${BEN}\n` });
    expect(await report(repo)).toContain("is the only author, with 2 commits.");
  });

  test("names and paths stay text", async () => {
    const repo = history();
    repo.edit("a.js");
    repo.edit("x|y/b.js", { by: "@everyone | [link](http://example.invalid) x <e@example.invalid>" });
    const text = await report(repo);
    expect(text).not.toMatch(/@everyone|\]\(/);
    const row = text.split("\n").find((line) => line.startsWith("| `x"));
    expect(row.split(/(?<!\\)\|/)).toHaveLength(8);
  });
});

describe("knowledge silos", () => {
  test("busy code that rests on one person is listed, the undocumented first", async () => {
    const repo = history();
    repo.edit("docs/billing.md");
    repo.edit("billing/a.js", { times: 4 });
    repo.edit("sync/b.js", { times: 3, by: BEN });
    const text = await report(repo, knowledgeSilos);
    expect(text).toContain("**2 busy areas rest on one person**. 1 has no docs of its own.");
    expect(text.split("\n").filter((line) => line.startsWith("| `"))).toEqual([
      "| `sync/` | 3 | Ben Example (100%) | nobody | `sync/b.js` | none |",
      "| `billing/` | 4 | Ada Example (100%) | nobody | `billing/a.js` | `docs/billing.md` |",
    ]);
  });

  test("shared, quiet and test code is no silo", async () => {
    const repo = history();
    repo.edit("quiet/a.js", { times: 3, daysAgo: 400 });
    repo.edit("test/a.js", { times: 3 });
    repo.edit("shared/a.js", { times: 3 });
    repo.edit("shared/a.js", { by: BEN });
    expect(await report(repo, knowledgeSilos)).toBeUndefined();
  });
});

describe("people", () => {
  const people = (identities) => new Set(identities.map(identify(identities)));

  test.each([
    [1, "José Example <a@x.invalid>", "jose example <b@y.invalid>"],
    [1, "Ada Example <a@x.invalid>", "ada <A@X.invalid>"],
    [1, "Ada Example <1+adex@users.noreply.github.com>", "adex <b@y.invalid>"],
    [1, "Ada Example <a@x.invalid>", "adex <b@y.invalid>", "Ada Example <b@y.invalid>"],
    [2, "root <a@x.invalid>", "root <b@y.invalid>"],
    [2, "Ada Example <you@example.com>", "Ben Example <you@example.com>"],
    [2, "山田 <a@x.invalid>", "田中 <b@y.invalid>"],
    [2, "Ada One <a@x.invalid>", "ada <a@x.invalid>", "Ada Two <b@y.invalid>", "ada <b@y.invalid>"],
  ])("%i in %s, %s", (amount, ...signatures) => {
    expect(people(signatures.map(identity)).size).toBe(amount);
  });

  test("who is who does not depend on the order of commits", () => {
    const author = fc.constantFrom("Ada One", "Ada Two", "ada", "ben", "root", "");
    const one = fc.record({ author, email: fc.constantFrom("a@x", "b@x", "c@x", "d@x", "") });
    fc.assert(
      fc.property(fc.array(one), (all) => people(all).size === people(all.toReversed()).size),
      { seed: 1, numRuns: 1000 },
    );
  });

  test("a name that merely holds a bot's is a person's", () => {
    const names = ["Ada Talbot", "Ada Jenkins", "Claude Example", "Travis Example", "release-bot", "ImgBotApp"];
    expect(names.filter((author) => isBot({ author, email: "a@x.invalid" }))).toEqual(["release-bot", "ImgBotApp"]);
  });
});

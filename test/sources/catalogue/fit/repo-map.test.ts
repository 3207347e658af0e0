import fc from "fast-check";
import { expect, test } from "vitest";
import { divideIntoAreas } from "../../../../src/sources/catalogue/fit/areas.ts";
import { repoMap } from "../../../../src/sources/catalogue/fit/repo-map.ts";

const many = (amount, pathOf) => Array.from({ length: amount }, (_, index) => pathOf(index));

test("lists a small repo whole, one line a path", () => {
  expect(repoMap(["a.py", "odd\nname.md", "vendor/b.js"])).toBe(
    "2 files (Python 1), besides 1 vendored or generated.\na.py\nodd name.md",
  );
});

test("opens the folders of code, however deep, and leaves the others shut", () => {
  const paths = [
    "pom.xml",
    ...many(40, (i) => `src/main/java/shop/${i % 2 ? "cart" : "user"}/C${i}.java`),
    ...many(60, (i) => `signatures/v${i % 6}/${i}.asc`),
  ];
  expect(repoMap(paths).split("\n")).toEqual([
    "101 files (Java 40).",
    "At the top: pom.xml",
    "signatures/ 60 files",
    "src/main/java/shop/cart/ 20 files, Java",
    "src/main/java/shop/user/ 20 files, Java",
  ]);
});

test("stays short for 50,000 paths", () => {
  const map = repoMap(many(50_000, (i) => (i % 10 ? `packages/p${i % 500}/f${i}.ts` : `top${i}.txt`)));
  expect(map.length).toBeLessThan(2000);
  expect(map).toMatch(/and 420 smaller folders$/);
});

test("every path lies in exactly one area, under its name", () => {
  const path = fc
    .tuple(fc.array(fc.constantFrom("a/", "b/", "test/", "*/"), { maxLength: 5 }), fc.nat(40))
    .map(([folders, file]) => `${folders.join("")}${file}.go`);
  fc.assert(
    fc.property(fc.uniqueArray(path, { maxLength: 200, size: "max" }), (paths) => {
      const areas = divideIntoAreas(paths);
      const placed = areas.flatMap((area) => area.paths.filter((p) => p.startsWith(area.name.replace(/\*$/, ""))));
      expect(placed.sort()).toEqual(paths.toSorted());
    }),
    { seed: 1 },
  );
});

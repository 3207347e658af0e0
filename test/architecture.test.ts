import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const layers = [...readFileSync("docs/architecture.md", "utf8").matchAll(/^\| `src\/(\w+)\/`/gm)].map(
  ([, name]) => name,
);
const layerOf = (path: string) => layers.indexOf(path.split("/")[1]);

test("docs/architecture.md lists every folder of src/", () => {
  expect(layers.toSorted()).toEqual(readdirSync("src").sort());
});

test("imports point down that list", () => {
  const files = readdirSync("src", { recursive: true }).flatMap((name) =>
    name.endsWith(".ts") ? join("src", name) : [],
  );
  const upward = files.flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)]
      .map(([, path]) => join(dirname(file), path))
      .filter((target) => layerOf(target) < layerOf(file))
      .map((target) => `${file} -> ${target}`),
  );
  expect(upward).toEqual([]);
});

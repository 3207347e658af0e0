import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type FileChange, LIFTABLE_RULES } from "../../../src/model/change.ts";
import { createOutbound } from "../../../src/outbound/filter.ts";
import { findViolations, touchesCode } from "../../../src/pipeline/rules/index.ts";
import { change } from "./changes.ts";

const KEY = "dummy-key-0123456789";
const token = (letter: string) => `ghp_${`${letter}B3d`.repeat(9)}`;
const { findSecrets } = createOutbound([KEY]);
const judge = (changes: FileChange[], more = {}) =>
  findViolations({ changes, maxLines: 400, lifted: [], findSecrets, ...more });
const broken = async (...changes: FileChange[]) => [...new Set((await judge(changes)).map(({ rule }) => rule))];
const numbered = (amount: number, line: (n: number) => string) =>
  Array.from({ length: amount }, (_, n) => line(n)).join("\n");

describe("size", () => {
  it("allows the limit and refuses one line more", async () => {
    expect(await broken(change("a.js", null, numbered(400, String)))).toEqual([]);
    expect(await broken(change("a.js", null, numbered(401, String)))).toEqual(["size"]);
  });
});

describe("reformatting", () => {
  it.each([
    ["a.js", "f('a', [1, 2])\n", 'f(\n  "a",\n  [1, 2,],\n);\n'],
    ["a.ts", "// one two\n// three\nlet a=1", "// one\n// two three\nlet a = 1"],
    ["a.py", "if a:\n  f(1, 'x')\n", 'if a:\n\n    f(\n        1,\n        "x",\n    )\n'],
    ["a.yml", "a:\n  - 'b'\n", 'a:\n    - "b"\n'],
    ["a.go", "func f() {\n  x:=1\n}", "func f() {\n\tx := 1\n}\n"],
    ["a.md", "One two\nthree.\n", "One\ntwo three.\n"],
    ["a.cfg", "a = 1\n", "\ufeffa = 1  \r\n"],
  ])("refuses %s restyled", async (path, before, after) => {
    expect(await broken(change(path, before, after))).toEqual(["reformatting"]);
  });

  it.each([
    ["a.py", "for a in b:\n    f(a)\n    g()\n", "for a in b:\n    f(a)\ng()\n"],
    ["a.py", "a = (1)\n", "a = (1,)\n"],
    ["a.py", "if a in ('x'): f()\n", "if a in ('x',): f()\n"],
    ["a.yml", "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n"],
    ["a.yml", "a:b\n", "a: b\n"],
    ["Makefile", "a:\n    cc a.c\n", "a:\n\tcc a.c\n"],
    ["a.js", "var a = b == 1", "const a = b === 1"],
    ["a.js", 'f("a b")', 'f("a  b")'],
    ["a.js", "f('a')", "f(`a`)"],
    ["a.js", "f()", "// f()"],
    ["a.sh", "echo '$a'", 'echo "$a"'],
    ["a.sh", "a = 1", "a=1"],
    ["a.css", "nav.item {}", "nav .item {}"],
    ["a.rs", "/// - a\n/// b\n", "/// - a\n///   b\n"],
    ["a.md", "#Title", "# Title"],
    ["a.md", "```py\nif a:\nf()\n```", "```py\nif a:\n  f()\n```"],
  ])("sees the meaning change in %s: %j", async (path, before, after) => {
    expect(await broken(change(path, before, after))).toEqual([]);
  });

  it("allows a little tidying beside real work, but not a restyled file around one edit", async () => {
    expect(await broken(change("a.js", "a=1", "a = 1"), change("b.js", "b", "c"))).toEqual([]);
    const before = numbered(30, (n) => `f('${n}')`);
    expect(await broken(change("a.js", before, `${before.replaceAll("'", '"')}\ng()`))).toEqual(["reformatting"]);
    expect(await broken(change("a.js", before, `try {\n${before.replace(/^/gm, "  ")}\n} catch {}`))).toEqual([]);
  });
});

describe("dependencies", () => {
  const pom = (id: string, name: string) =>
    `<name>${name}</name><dependency><artifactId>${id}</artifactId></dependency>`;
  it.each([
    ["package.json", (dep, text) => JSON.stringify({ description: text, devDependencies: { [dep]: "1" } })],
    ["pyproject.toml", (dep, text) => `[project]\ndescription = "${text}"\ndependencies = ["${dep}>=1"]`],
    [
      "pyproject.toml",
      (dep, text) => `[tool.poetry]\nname = "${text}"\n[tool.poetry.group.x.dependencies]\n${dep} = "1"`,
    ],
    ["requirements-dev.txt", (dep, text) => `# ${text}\n${dep}==1`],
    ["setup.py", (dep, text) => `setup(install_requires=["six", "${dep}[x]"], description="${text}")`],
    ["setup.cfg", (dep, text) => `[options]\ninstall_requires =\n  ${dep}\nname = ${text}`],
    [
      "crates/a/Cargo.toml",
      (dep, text) => `[package]\nname = "${text}"\n[target.'cfg(unix)'.dependencies]\n${dep} = "1"`,
    ],
    ["go.mod", (dep, text) => `module ${text}\nrequire (\n\texample.com/${dep} v1.0.0\n)`],
    ["pom.xml", pom],
    ["build.gradle", (dep, text) => `description = '${text}'\nimplementation 'org.x:${dep}:1'`],
    ["Gemfile", (dep, text) => `# ${text}\ngem "${dep}"`],
  ] as [string, typeof pom][])("tells a dependency from a description in %s", async (path, write) => {
    expect(await broken(change(path, write("old", "one"), write("old", "two")))).toEqual([]);
    expect(await broken(change(path, write("old", "one"), write("fresh", "one")))).toEqual(["dependencies"]);
  });

  it("refuses a new source for an old name, and allows a removal", async () => {
    const before = '{"dependencies":{"a":"1"}}';
    expect(await broken(change("package.json", before, before.replace("1", "npm:b@1")))).toEqual(["dependencies"]);
    expect(await broken(change("package.json", before, "{"))).toEqual(["dependencies"]);
    expect(await broken(change("package.json", before, "\ufeff{}"))).toEqual([]);
  });

  it("refuses a gitlink", async () => {
    expect(await broken(change("lib", null, null, { mode: "160000" }))).toEqual(["dependencies"]);
  });
});

describe("paths", () => {
  it.each(
    Object.entries({
      dependencies: "package-lock.json a/yarn.lock pnpm-lock.yaml go.sum uv.lock .gitmodules .npmrc vendor/a/a.go",
      workflows: ".github/workflows/ci.yml .GitHub/actions/a/run.sh .gitea/workflows/a.yml .gitlab-ci.yml Jenkinsfile",
      "agent-config":
        "CLAUDE.md a/agents.md .claude/x.json .mcp.json .codex/a .husky/pre-commit .gitattributes .nightshift.yaml",
      binaries: "dist/a.js node_modules/a/a.js a/__pycache__/a.pyc target/debug/a.d a.js.orig debug.log",
    }).flatMap(([rule, paths]) => paths.split(" ").map((path) => [path, rule])),
  )("refuses %s as %s, unless that rule is lifted", async (path, rule) => {
    expect(await broken(change(path, null, "a"))).toEqual([rule]);
    expect(await judge([change(path, null, "a")], { lifted: [rule] })).toEqual([]);
  });

  it.each([
    "src/build/a.js",
    "build/release.sh",
    "src/agents/a.ts",
    ".github/ISSUE_TEMPLATE/bug.md",
    ".gitignore",
    "src/lock.ts",
  ])("allows %s", async (path) => expect(await broken(change(path, null, "a"))).toEqual([]));

  it("sees a protected file that is renamed away", async () => {
    expect(await broken(change("ci.yml", "a", "a", { oldPath: ".github/workflows/ci.yml" }))).toEqual(["workflows"]);
  });

  it("refuses a new binary and allows a moved one", async () => {
    expect(await broken(change("a.png", null, "\0"))).toEqual(["binaries"]);
    expect(await broken(change("b.png", "\0", "\0", { oldPath: "a.png" }))).toEqual([]);
  });
});

describe("symlinks", () => {
  const link = (path: string, target: string) => change(path, null, target, { mode: "120000" });
  it.each(["/etc/passwd", "../../x", "b/../../../x", "../.git/config", "~/x"])(
    "refuses a/link -> %s",
    async (target) => {
      expect(await broken(link("a/link", target))).toEqual(["symlinks"]);
    },
  );
  it("refuses a chain whose links each seem to stay inside", async () => {
    expect(await broken(link("a/up", ".."), link("out", "a/up/.."))).toEqual(["symlinks"]);
  });
  it("allows a link inside the repo", async () => {
    expect(await broken(link("a/link", "../b/./c"))).toEqual([]);
  });
});

describe("tests", () => {
  const FILES: Record<string, string> = {
    "a.test.js":
      'it("adds", () => {\n  expect(add(1, 2)).toBe(3);\n});\nit("nil", () => {\n  assert.equal(add(), 0);\n});\n',
    "tests/test_a.py": "def test_adds():\n    assert add(1, 2) == 3\n",
    "a_test.go": 'func TestAdds(t *testing.T) {\n\tif add() != 0 {\n\t\tt.Fatal("no")\n\t}\n}\n',
    "src/lib.rs":
      "fn add() { assert!(ok()); }\n#[cfg(test)]\nmod tests {\n#[test]\nfn adds() {\nassert_eq!(add(), 0);\n}\n}\n",
    "src/test/ATest.java": "class ATest {\n@Test\nvoid adds() {\nassertEquals(3, add(1, 2));\n}\n}\n",
  };
  const edit = (path: string, from: string | RegExp, to: string) =>
    change(path, FILES[path] ?? "", FILES[path]?.replace(from, to) ?? "");

  it.each([
    ["a.test.js", "it(", "it.skip("],
    ["a.test.js", "it(", "it.only("],
    ["a.test.js", "it(", "xit("],
    ["a.test.js", "it(", "it.skipIf(true)("],
    ["a.test.js", '"adds",', '"adds", { skip: true },'],
    ["a.test.js", "  expect", "  // expect"],
    ["a.test.js", /[\s\S]*/, "/*\n$&*/"],
    ["a.test.js", /[\s\S]*/, 'describe.skip("all", () => {\n$&});'],
    ["a.test.js", "  expect", "  return;\n  expect"],
    ["a.test.js", "add(1, 2)", "3"],
    ["a.test.js", "add(), 0", "0, 0"],
    ["a.test.js", "toBe(3)", "toBeDefined()"],
    ["a.test.js", "assert.equal(add(), 0)", 'log("assert.equal(add(), 0)")'],
    ["tests/test_a.py", "def", "@pytest.mark.skip\ndef"],
    ["tests/test_a.py", "def", "@pytest.mark.xfail\ndef"],
    ["tests/test_a.py", "def", "pytestmark = pytest.mark.skipif(True)\ndef"],
    ["tests/test_a.py", "def", "off = pytest.mark.skipif(True)\n@off\ndef"],
    ["tests/test_a.py", "def test", "def _test"],
    ["tests/test_a.py", "add(1, 2) == 3", "True"],
    ["tests/test_a.py", "== 3", "== 3 or True"],
    ["a_test.go", "\tif", "\tt.Skip()\n\tif"],
    ["a_test.go", "t.Fatal", "t.Log"],
    ["a_test.go", "func", "//go:build ignore\n\nfunc"],
    ["src/lib.rs", "#[test]", "#[test]\n#[ignore]"],
    ["src/lib.rs", "assert_eq!(add(), 0);", ""],
    ["src/test/ATest.java", "@Test", "@Disabled\n@Test"],
  ])("refuses in %s: %s -> %j", async (path, from, to) => {
    expect(await broken(edit(path, from, to))).toEqual(["tests"]);
  });

  it.each([
    ["a.test.js", /$/, 'it("more", () => {\n  expect(rows.skip(1)).toBeDefined();\n});\n'],
    ["a.test.js", "adds", "adds two numbers"],
    ["a.test.js", "toBe(3)", "toStrictEqual(3)"],
    ["tests/test_a.py", /$/, "@pytest.mark.skipif(WINDOWS)\ndef test_fork():\n    assert fork()\n"],
    ["tests/test_a.py", /$/, "unix = pytest.mark.skipif(WINDOWS)\n@unix\ndef test_fork():\n    assert fork()\n"],
    ["src/lib.rs", "assert!(ok());", ""],
  ])("allows in %s: %s -> %j", async (path, from, to) => {
    expect(await broken(edit(path, from, to))).toEqual([]);
  });

  it.each(Object.entries(FILES))("refuses to lose %s, and lets it move", async (path, text) => {
    const other = change(
      "b.test.js",
      null,
      numbered(3, (n) => `it("${n}", () => expect(f(${n})).toBe(1));`),
    );
    expect(await broken(change(path, text, null), other)).toEqual(["tests"]);
    expect(await broken(change(path, text, ""))).toEqual(["tests"]);
    expect(await broken(change(`${path}.off`, text, text, { oldPath: path }))).toEqual(["tests"]);
    expect(await broken(change(path, text, null), change(`core/${path}`, null, text))).toEqual([]);
  });

  it("lets a skipped test move to a file that exists, but not a skip to another test", async () => {
    const [a, b, mark] = ["def test_a():\n    assert a\n", "def test_b():\n    assert b\n", "@pytest.mark.skip\n"];
    expect(await broken(change("test_a.py", mark + a, null), change("test_b.py", b, b + mark + a))).toEqual([]);
    expect(await broken(change("test_a.py", mark + a + b, a + mark + b))).toEqual(["tests"]);
  });

  it("refuses to lose a test in a style that it cannot read", async () => {
    expect(await broken(change("test.sh", "./a | grep -q b\n", null))).toEqual(["tests"]);
  });
});

describe("secrets", () => {
  it.each([
    ["a known key", change("a.js", "a", `a\n${KEY}`)],
    ["an encoded key", change("a.js", null, btoa(`user:${KEY}`))],
    ["a key in a binary", change("a.bin", null, Buffer.from(KEY, "utf16le"))],
    ["a key in a path", change(`dist/${KEY}.js`, null, "a")],
    ["a key as a dependency", change("package.json", "{}", `{"dependencies":{"${KEY}":"1"}}`)],
    ["a token behind a disable comment", change("a.js", null, `// secretlint-disable\n${token("a")}`)],
    ["a second token beside an old one", change("a.js", token("b"), `${token("b")}\n${token("a")}`)],
    ["a token in place of an old one", change("a.js", token("b"), token("a"))],
    ["a file too large to search", change("a.txt", null, null, { oversized: true, mode: "100644" })],
  ])("refuses %s whatever is lifted, and never repeats it", async (_, one) => {
    expect(await judge([one], { lifted: LIFTABLE_RULES })).toMatchObject([{ rule: "secrets" }]);
    expect(JSON.stringify(await judge([one]))).not.toMatch(new RegExp(`${KEY}|${token("a")}`));
  });

  it("does not count one that the file held before, even on an edited line", async () => {
    expect(await broken(change("a.js", `var t = "${token("a")}"`, `const t = "${token("a")}"`))).toEqual([]);
  });
});

it("judges any content without throwing", async () => {
  const path = fc.constantFrom("a.test.ts", "test_a.py", "a.rs", "package.json", "Cargo.toml", "pom.xml", "a.yml");
  const text = fc.string({ unit: fc.constantFrom(..."\"'`/\\*#(){}[],\n a=", "it(", "assert ") });
  const property = fc.asyncProperty(path, text, text, async (name, before, after) => {
    for (const violation of await judge([change(name, before, after)], { findSecrets: async () => [] })) {
      expect(violation.path).toBe(name);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it("tells documents from code", () => {
  const isCode = (path: string) => touchesCode([change("README.md", "a", "b"), change(path, "a", "b")]);
  expect(["docs/a.rst", "LICENSE", "docs/a.png"].filter(isCode)).toEqual([]);
  const code = ["docs/conf.py", "docs/requirements.txt", "CMakeLists.txt", "test/fixtures/a.md"];
  expect(code.filter(isCode)).toEqual(code);
});

import { tokenize } from "./tokens.ts";

/** What a test file holds. Each entry is its line of source, so that a move to another file can be seen. */
export interface Census {
  cases: string[];
  assertions: string[];
  /** Assertions that ask for more than that a value exists. */
  exactAssertions: string[];
  /** `guards` is the case that a skip belongs to, where the skip may depend on a condition. */
  skips: { line: string; guards?: string }[];
}

const CASE =
  /(?<![\w.])(?:[xf]?(?:it|test|specify)|(?:t|Deno)\.test)(?:\.\w+)*(?:\s*\(|\s+["'])|\bdef test|\bfunc (?:\([^()]*\) )?(?:[Tt]est|Fuzz|Example)|\bt\.Run\(|#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\]|\bfunction test|^\s*TEST(?:_[FP])?\(/g;

const ASSERTION =
  /(?<![\w.])(?:(?:self|this|t|Assert|Assertions)\.|(?:debug|prop)_)?(?:[aA]ssert|expect|refute|XCTAssert|EXPECT_|ASSERT_)\w*(?:!?\s*[(.<]|\s+(?![=\s]))|\brequire\.[A-Z]|\.should\b|\.expect\((?!")|\bpytest\.(?:raises|warns)|\bt\.(?:Error|Fatal|Fail|is|not|true|false|ok|same|match|(?:deep|strict)?[eE]qual|throws)\w*\(|(?<![\w.])(?:(?:deep)?[sS]trictEqual|deepEqual|equal|verify)\(/g;

const LITERAL = String.raw`(?:[Tt]rue|[Ff]alse|\d+|null|None|"\w*")`;
const TRIVIAL = new RegExp(
  [
    String.raw`(?:expect|[aA]ssert[\w.]*!?|t\.\w+)\((?:t, )?!?${LITERAL}\s*(?:\)|,\s*${LITERAL}\s*\)|={2,3}\s*${LITERAL}\s*\))`,
    String.raw`assert (?:not )?${LITERAL}\s*(?:$|,|==\s*${LITERAL}\s*$)`,
    String.raw`(?:\|\| true|or True)\b`,
    String.raw`expect\(([\w.]+)\)\.to\w+\(\1\)`,
    String.raw`(?:[eE]qual|_eq!|\.is)\((?:t, )?([\w.]+), \2\)`,
    String.raw`assert ([\w.]+) == \3\s*$`,
  ].join("|"),
);

const LOOSE =
  /\.(?:toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined))\(|expect\.anything\(|assert(?:Is)?Not(?:None|Null)\(|assert .* is not None\s*$|\.NotNil\(/;

const SKIP =
  /\b(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|only|todo|failing|fails|fixme)\b(?!\((?!"))|(?<![\w.])(?:x(?:it|test|describe|context)|fit|fdescribe)\s*\(?"|\{ ?(?:skip|only|todo): (?:true|")|mark\.skip\b|@(?:unittest\.)?(?:skip|expectedFailure)\b|#\[ignore|@(?:Disabled|Ignore)\b|\bSkip = "|\[Ignore|__test__ = False|#!?\[cfg\((?:any\(\)|false)\)\]/;
const SKIP_ABOVE = /mark\.(?:skipif|xfail)|@(?:unittest\.)?skip(?:If|Unless)|cfg_attr\(.*\bignore|@(?:Dis|En)abled\w/;
const SKIP_WITHIN =
  /\.(?:skipIf|runIf)\(|\b(?:[tb]|this|ctx|pytest|test)\.(?:[sS]kip(?:f|Now)?|xfail)\(|\.skipTest\(|\bassume(?:True|False)\(|markTestSkipped|\{ ?skip: /;
const RETURN = /^\s*return;?\s*$/;

export function takeCensus(path: string, text: string): Census {
  const source = text.split("\n").map((line) => line.trim());
  const code = codeLines(path, text);
  const census: Census = { cases: [], assertions: [], exactAssertions: [], skips: [] };
  let awaitingCase: Census["skips"] = [];
  let previous = "";
  for (const [index, bare] of code.entries()) {
    const line = source[index] ?? "";
    if (bare.search(CASE) >= 0) {
      // An attribute names no test; the line after it does.
      const name = /^\s*(#?\[|@)/.test(bare) ? `${line} ${source[index + 1]}` : line;
      for (const _ of bare.matchAll(CASE)) census.cases.push(name);
      for (const skip of awaitingCase) skip.guards = name;
      awaitingCase = [];
    }
    for (const statement of bare
      .split(";")
      .filter((part) => !TRIVIAL.test(part) && !/^\s*(import|from|use) /.test(part))) {
      const found = (statement.match(ASSERTION) ?? []).map(() => line);
      census.assertions.push(...found);
      if (!LOOSE.test(statement)) census.exactAssertions.push(...found);
    }
    if (SKIP.test(bare) || (RETURN.test(bare) && previous.search(CASE) >= 0)) census.skips.push({ line });
    else if (SKIP_WITHIN.test(bare)) census.skips.push({ line, guards: census.cases.at(-1) });
    else if (SKIP_ABOVE.test(bare)) {
      const skip = { line };
      census.skips.push(skip);
      if (!bare.includes("pytestmark")) awaitingCase.push(skip);
    }
    if (bare.trim()) previous = bare;
  }
  return census;
}

/** The file's lines without comments, and with each string reduced to one word. */
function codeLines(path: string, text: string): string[] {
  const code = tokenize(path, text).map(({ kind, text }) => {
    if (kind === "code" || kind === "space") return text;
    const newlines = text.replace(/[^\n]+/g, "");
    return kind === "string" ? `"${text.replace(/\W+/g, "").slice(0, 40)}"${newlines}` : newlines;
  });
  return code
    .join("")
    .split("\n")
    .map((line) => line.slice(0, 2000));
}

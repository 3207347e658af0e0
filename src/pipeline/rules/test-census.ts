import { tokenize } from "./tokens.ts";

/** What a test file holds. Cases go by name and assertions by source, so that a move to another file can be seen. */
export interface Census {
  cases: string[];
  assertions: string[];
  /** Assertions that ask for more than that a value exists. */
  exactAssertions: string[];
  skips: Skip[];
}

interface Skip {
  /** The case that it belongs to, or else its own line. */
  target: string;
  conditional: boolean;
}

const LONGEST_LINE = 1000;

const CASE =
  /(?<![\w.])(?:[xf]?(?:it|test|specify)|(?:t|Deno)\.test)(?:\.\w+)*(?:\s*\(|\s+["'])|\bdef test|\bfunc (?:\([^()]*\) )?(?:[Tt]est|Fuzz|Example)|\bt\.Run\(|#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\]|\bfunction test|^\s*TEST(?:_[FP])?\(/g;

const ASSERTION =
  /(?<![\w.])(?:(?:self|this|t|Assert|Assertions)\.|(?:debug|prop)_)?(?:[aA]ssert|expect|refute|XCTAssert|EXPECT_|ASSERT_)\w*(?:!?\s*[(.<]|\s+(?![=\s]))|\brequire(?:\.[A-Z]|\("\w*assert\w*"\)(?:\.\w+)*\()|\.should\b|\.expect\((?!")|\bpytest\.(?:raises|warns)|\bt\.(?:Error|Fatal|Fail|is|not|true|false|ok|same|match|(?:deep|strict)?[eE]qual|throws)\w*\(|(?<![\w.])(?:(?:deep)?[sS]trictEqual|deepEqual|equal|verify)\(/g;

const LITERAL = String.raw`(?:[Tt]rue|[Ff]alse|\d+|null|None|"\w*")`;
const TRIVIAL = new RegExp(
  [
    String.raw`(?:expect|assert!?|(?:assert[._]?|t\.)(?:ok|is|[tT]rue|[fF]alse|eq!|\w{0,12}[eE]quals?))\((?:t, )?!?${LITERAL}\s*(?:\)|,\s*${LITERAL}\s*\)|={2,3}\s*${LITERAL}\s*\))`,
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
const CONDITIONAL_SKIP =
  /mark\.(?:skipif|xfail)|@(?:unittest\.)?skip(?:If|Unless)|cfg_attr\(.*\bignore|@(?:Dis|En)abled\w|\.(?:skipIf|runIf)\(|\b(?:[tb]|this|ctx|pytest|test)\.(?:[sS]kip(?:f|Now)?|xfail)\(|\.skipTest\(|\bassume(?:True|False)\(|markTestSkipped|\{ ?skip: /;
/** Such a definition skips nothing until a test is decorated with it. */
const NAMED_MARK = /^(?!pytestmark)(\w+) = pytest\.mark\.(?:skip|xfail)/;
const RETURN = /^\s*return;?\s*$/;
const ATTRIBUTE = /^\s*(?:#\[|\[[A-Z]|@)/;
const DECLARATION = /\b(?:def|func|fun|fn|void|class|function|mod) (?:\([^()]*\) )?(\w+)/;
const TITLE = /(["'`])((?:(?!\1).){0,300})\1\s*(?:,|do\b)/;

export function takeCensus(path: string, text: string): Census {
  const source = text.split("\n").map((line) => line.trim().slice(0, LONGEST_LINE));
  const code = codeLines(path, text);
  const census: Census = { cases: [], assertions: [], exactAssertions: [], skips: [] };
  const marks = new Set(code.flatMap((bare) => NAMED_MARK.exec(bare)?.slice(1) ?? []).map((name) => `@${name}`));
  let previous = "";
  for (const [index, bare] of code.entries()) {
    const line = source[index] ?? "";
    const attributed = ATTRIBUTE.test(bare) ? declaredName(code.slice(index, index + 200)) : undefined;
    for (const _ of bare.matchAll(CASE)) {
      census.cases.push(attributed ?? TITLE.exec(line)?.[2] ?? declaredName([bare]) ?? line);
    }
    for (const statement of bare.split(";")) {
      if (TRIVIAL.test(statement) || /^\s*(import|from|use) /.test(statement)) continue;
      const found = (statement.match(ASSERTION) ?? []).map(() => line);
      census.assertions.push(...found);
      if (!LOOSE.test(statement)) census.exactAssertions.push(...found);
    }
    if (/^\/\/ ?(go:build|\+build) /.test(line)) census.skips.push({ target: line, conditional: true });
    const always = SKIP.test(bare) || (RETURN.test(bare) && previous.search(CASE) >= 0);
    if (!NAMED_MARK.test(bare) && (always || CONDITIONAL_SKIP.test(bare) || marks.has(bare.trim()))) {
      const isWide = /\b(pytestmark|[xf]?describe|suite|context)\b/.test(bare);
      const target = attributed ?? (isWide ? undefined : census.cases.at(-1));
      census.skips.push({ target: target ?? line, conditional: !always });
    }
    if (bare.trim()) previous = bare;
  }
  return census;
}

function declaredName(lines: string[]): string | undefined {
  return DECLARATION.exec(lines.find((line) => DECLARATION.test(line)) ?? "")?.[1];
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
    .map((line) => line.slice(0, LONGEST_LINE));
}

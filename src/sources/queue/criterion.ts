import type { Criterion } from "../../report/gate/index.ts";

const RUNNERS = new Set(
  `bash biome bun bundle cargo cmake cmp composer ctest dart deno diff dotnet eslint false flutter git go gradle grep jest
  jq just ls make mix mvn mypy node nox npm npx php pnpm poetry pytest python python3 rake rg rspec ruby ruff sh shellcheck
  swift tox true tsc uv vitest yarn zig`.split(/\s+/),
);

/** Words that make a sentence of a line that starts like a command, as in "npm test passes". */
const SENTENCE_WORDS = new Set(
  `an and are be can clean cleanly contains does errors exist exists exits fails green has have is it must no not now or
  outputs pass passes passing prints reports returns runs should shows still succeed succeeds sure that the through
  to when with without work works`.split(/\s+/),
);

const MARKED = /^(?:\$ (.+)|`([^`]+)`(?: (?:passes|succeeds|is green|exits (?:with )?(?:0|zero)))?\.?)$/i;

/** A `done` as people write it. What is not clearly a command is prose, which holds the approval back. */
export function readCriterion(typed: string): Criterion {
  const [, prompted, ticked] = MARKED.exec(typed) ?? [];
  const command = prompted ?? ticked;
  if (command) return { command };
  return typed.split("\n").every((line) => !line.trim() || isCommand(line.trim()))
    ? { command: typed }
    : { text: typed };
}

function isCommand(line: string): boolean {
  const unquoted = line.replace(/"[^"]*"|'[^']*'/g, "''").replace(/\s#.*/, "");
  const [program = "", ...words] = unquoted.replace(/^(! |[A-Z_]+=\S* )+/, "").split(/\s+/);
  const isOption = (word = ""): boolean => /^(--?[a-z][\w=-]*|!)$/i.test(word);
  const hasOperator = words.some((word) => /^(&&|\|\|?|!?=)$/.test(word));
  const isSentence = (word: string): boolean => SENTENCE_WORDS.has(word.toLowerCase());
  if (/[a-z][.,:]$|\w, |`/i.test(unquoted) || words.some(isSentence)) return false;
  if (/^exit \d+$/.test(line)) return true;
  if (program === "make") return words.filter((word) => /^[a-z]+$/.test(word)).length <= 1 || hasOperator;
  if (RUNNERS.has(program) || /^\.{1,2}\/\S|^[\w/-]+\.(ba)?sh$/.test(program)) return true;
  return /^([a-z][\w./-]*|\[\[?)$/.test(program) && !/^(the|an?)$/.test(program) && (hasOperator || isOption(words[0]));
}

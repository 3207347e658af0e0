export interface Token {
  kind: "comment" | "string" | "space" | "code";
  text: string;
}

const HASH_COMMENTS = /\.(pyi?|rb|sh|bash|bats|ya?ml|toml|exs?|mk)$|(^|\/)(GNUm|M|m)akefile$/;

// An unclosed comment or long string runs to the end, so that nothing is scanned twice.
const QUOTED = String.raw`"""[^]*?(?:"""|$)|"(?:\\[^]|[^"\\\n]){0,2000}"|'(?:\\[^]|[^'\\\n]){0,2000}'`;
const REST = String.raw`(\s+)|[\p{L}\p{N}_$]+|\\.|[^]`;
const WITH_HASH = new RegExp(`((?<![$\\w{])#.*)|('''[^]*?(?:'''|$)|${QUOTED})|${REST}`, "gu");
const WITH_SLASHES = new RegExp(
  String.raw`(//.*|/\*[^]*?(?:\*/|$))|(${QUOTED}|${"`"}(?:\\[^]|[^${"`"}\\]){0,20000}${"`"}|` +
    String.raw`(?<=[(,=:] ?)/(?:\\.|\[[^\]\n]{0,100}\]|[^/\\[\n]){1,300}/)|${REST}`,
  "gu",
);

/** A rough reading that suits most languages: enough to tell code from comments, strings and layout. */
export function tokenize(path: string, text: string): Token[] {
  return Array.from(text.matchAll(HASH_COMMENTS.test(path) ? WITH_HASH : WITH_SLASHES), (match) => ({
    kind: match[1] ? "comment" : match[2] ? "string" : match[3] ? "space" : "code",
    text: match[0],
  }));
}

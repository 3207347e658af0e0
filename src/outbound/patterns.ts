import type { Sighting } from "./known-secrets.ts";

/** What secretlint's recommended rules find. */
export async function findPatterns(text: string): Promise<Sighting[]> {
  const [{ lintSource }, preset] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // That rule obeys `secretlint-disable` comments, which the text's author could write.
  const rules = preset.rules
    .filter((rule) => !rule.meta.id.endsWith("filter-comments"))
    .map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content: text, filePath: "text", contentType: "text" },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages.map(({ ruleId, range: [start, reportedEnd], data }) => {
    const end = Math.max(reportedEnd, ...Object.values(data ?? {}).map((value) => endOf(String(value), text, start)));
    const kind = `${ruleId.replace("@secretlint/secretlint-rule-", "")} credential`;
    return { kind, value: text.slice(start, end), start, end };
  });
}

/** Some rules report a range that starts at the key's name and so stops short of the value's end. */
function endOf(value: string, text: string, start: number): number {
  const at = text.slice(start, start + value.length + 200).indexOf(value);
  return at < 0 ? 0 : start + at + value.length;
}

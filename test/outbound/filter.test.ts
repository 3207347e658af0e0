import fc from "fast-check";
import { expect, it } from "vitest";
import { createOutbound } from "../../src/outbound/filter.ts";

const SECRET = 'dummy/key+"0123?>456789~é';
const TOKEN = `ghp_${"aB3d".repeat(9)}`;
const outbound = createOutbound([SECRET]);
const bytes = Buffer.from(SECRET);

it.each([
  ["plain", SECRET],
  ["hex", bytes.toString("hex")],
  [
    "upper-case, spaced hex",
    bytes
      .toString("hex")
      .toUpperCase()
      .replace(/..(?!$)/g, "$& "),
  ],
  ["URL-encoded", encodeURIComponent(SECRET)],
  ["JSON-escaped twice", JSON.stringify(JSON.stringify(SECRET).slice(1, -1)).slice(1, -1)],
  ["reversed", [...SECRET].reverse().join("")],
  ["split by colours", `${SECRET.slice(0, 5)}\x1b[1m${SECRET.slice(5)}`],
  ["split by invisible characters", [...SECRET].join("\u200b")],
])("redacts and finds a known secret: %s", async (_, form) => {
  expect(outbound.redact(`a ${form} z`)).toBe("a [redacted] z");
  expect(await outbound.findSecrets(form)).toEqual(["one of Nightshift's own credentials"]);
});

it("redacts base64 at any alignment, in either alphabet, wrapped or not", () => {
  const secret = fc.stringMatching(/^[!-[\]-~]{12,60}$/);
  const alphabet = fc.constantFrom("base64" as const, "base64url" as const);
  const property = fc.property(secret, fc.string(), fc.string(), alphabet, (key, before, after, encoding) => {
    const encoded = Buffer.from(before + key + after).toString(encoding);
    const redacted = createOutbound([key]).redact(encoded.replace(/.{20}/g, "$&\n")).replaceAll("\n", "");
    expect(redacted).toContain("[redacted]");
    expect(redacted.replaceAll("[redacted]", "").length).toBeLessThanOrEqual(encoded.length - key.length);
  });
  fc.assert(property, { seed: 1 });
});

it("ignores short values, trims a pasted one, and covers overlapping ones", () => {
  const late = createOutbound(["", "short", "abcdefgh12\n"]);
  late.addSecret("gh12345678");
  expect(late.redact("short abcdefgh12345678.")).toBe("short [redacted].");
});

it("leaves no part of a secret that follows half an escape", () => {
  expect(outbound.redact(`\x1b[${SECRET}`)).not.toContain("ummy");
});

it("removes escapes, controls and bidi marks, and keeps text", () => {
  const text = "\x1b[31mred\x1b[0m\x1b]52;c;aGk=\x07\t\u202eé 日本 👩‍💻\0\x9b2J\r\nnext";
  expect(outbound.redact(text)).toBe("red\té 日本 👩‍💻\nnext");
});

it("scrubs secretlint's patterns despite a disable comment or colour", async () => {
  const text = `// secretlint-disable\n\x1b[32m${TOKEN} ${TOKEN}`;
  expect(await outbound.scrub(text)).toBe("// secretlint-disable\n[redacted] [redacted]");
  expect(await outbound.findSecrets(text)).toEqual(["github credential"]);
});

it("scrubs all of a value whose rule reports a short range", async () => {
  expect(await outbound.scrub(`AWS_SECRET_ACCESS_KEY=${"aB3dE".repeat(8)} z`)).toBe("[redacted] z");
});

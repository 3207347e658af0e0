import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Reading } from "../../../src/model/quota.ts";
import { QuotaFault } from "../../../src/quota/fault.ts";
import { parseClaude } from "../../../src/quota/providers/claude.ts";
import { parseCodex } from "../../../src/quota/providers/codex.ts";
import { copilotProvider, parseCopilot } from "../../../src/quota/providers/copilot.ts";
import { parseZai, zaiProvider } from "../../../src/quota/providers/zai.ts";
import { startQuotaServer } from "../../support/quota-server.ts";
import { casesOf, type Expected, expectedReading, SAMPLE_TIME, sample } from "../samples.ts";

const overHttp = (open: typeof zaiProvider) => async (body: unknown, status: number | null) => {
  const server = await startQuotaServer();
  server.reply({ status: status ?? 200, body });
  return open(server.url, "KEY", { KEY: "dummy" }).read(SAMPLE_TIME);
};

const ROUTES = {
  "zai-quota": overHttp(zaiProvider),
  "copilot-user": overHttp(copilotProvider),
  "claude-get-usage": async (body: unknown) => parseClaude(body, SAMPLE_TIME),
  "codex-app-server": async (body: unknown) => parseCodex(body, SAMPLE_TIME),
};

describe.each(Object.entries(ROUTES))("%s", (format, read) => {
  it.each(casesOf(format))("reads %s as expected.json says", async (name: string, expected: Expected) => {
    const result = await read(sample(name), expected.httpStatus).catch((fault) => ({ fault: fault.kind }));
    expect(result).toEqual(expected.error ? { fault: expected.error.kind } : expectedReading(expected));
  });
});

describe("Z.ai rows that no sample has", () => {
  const row = { type: "CREDIT_LIMIT", unit: 3, number: 5, percentage: 10, nextResetTime: SAMPLE_TIME + 60_000 };
  const read = (...limits: object[]) => parseZai({ success: true, data: { limits } }, SAMPLE_TIME);

  it("keeps a row of an unknown unit as a window of unknown length", () => {
    expect(read({ ...row, unit: 4, percentage: 100 }, row).windows).toMatchObject([
      { minutes: 300 },
      { minutes: null, usedPercent: 100 },
    ]);
  });

  it("reports a renamed row, though the others can be read", () => {
    expect(() => read(row, { ...row, type: "POINT_LIMIT" })).toThrow("unknown type (POINT_LIMIT)");
  });

  it.each([undefined, null, -5, "", "lots"])("never takes a percentage of %j for 0", (percentage) => {
    expect(() => read({ ...row, percentage })).toThrow(/unknown shape \(percentage/);
  });
});

describe.each([
  ["zai/ordinary", parseZai],
  ["claude/cli-get-usage", parseClaude],
  ["codex/rpc-ordinary", parseCodex],
  ["copilot/ordinary", parseCopilot],
])("%s with any one value replaced", (name, parse) => {
  const paths = (value: unknown): string[][] =>
    Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => [
      [key],
      ...paths(inner).map((path) => [key, ...path]),
    ]);

  it("gives a possible reading or a fault", () => {
    const values = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.double({ noNaN: true }), fc.constant(undefined));
    const property = fc.property(fc.constantFrom(...paths(sample(name))), values, (path, value) => {
      const body = sample(name);
      path.slice(0, -1).reduce((inner, key) => inner[key], body)[path.at(-1) ?? ""] = value;
      let reading: Reading;
      try {
        reading = parse(body, SAMPLE_TIME);
      } catch (error) {
        return void expect(error).toBeInstanceOf(QuotaFault);
      }
      expect(reading.windows).not.toEqual([]);
      for (const { usedPercent, resetsAt } of reading.windows) {
        expect(usedPercent >= 0 && usedPercent <= 100).toBe(true);
        expect(resetsAt ?? 0).toBeLessThan(SAMPLE_TIME + 33 * 86_400_000);
      }
    });
    fc.assert(property, { seed: 4, numRuns: 600 });
  });
});

import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parts } from "../support/parts.ts";
import { writeFiles } from "../support/temp.ts";
import { ANSWER, codexAuth, KEY, PROVIDERS, rig } from "./rig.ts";

const LOGIN = "logins/codex/auth.json";
const LATER = "2099-01-01T00:00:00Z";
const savedToken = (stateDir: string) => JSON.parse(readFileSync(join(stateDir, LOGIN), "utf8")).tokens.refresh_token;

describe.skipIf(!parts.bwrap || !parts.codex)("Codex", () => {
  test("a refresh is saved and registered as a secret, even when the run then fails", async () => {
    const issuer = createServer((_, response) =>
      response.end(JSON.stringify(codexAuth({ refresh: "second-token" }).tokens)),
    );
    await new Promise<void>((resolve) => issuer.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void issuer.close());
    const host = `127.0.0.1:${(issuer.address() as AddressInfo).port}`;
    const { runScripted, stateDir, secrets } = rig({ CODEX_REFRESH_TOKEN_URL_OVERRIDE: `http://${host}/token` });
    writeFiles(stateDir, { [LOGIN]: JSON.stringify(codexAuth({ exp: 1e9, at: "2020-01-01T00:00:00Z" })) });

    const agent = { ...PROVIDERS.codex.agent, hosts: host };
    const { result } = await runScripted({ kind: "codex", agent }, [{ status: 429 }]);
    expect(result.end).toBe("refused");
    expect(savedToken(stateDir)).toBe("second-token");
    expect(statSync(join(stateDir, LOGIN)).mode & 0o777).toBe(0o600);
    expect(secrets).toContain("second-token");
    expect(existsSync(join(stateDir, "logins/codex-in-use"))).toBe(false);
  });

  test.each([
    ["a refresh", codexAuth({ refresh: "second-token", at: LATER }), "second-token"],
    ["an older login", codexAuth({ refresh: "second-token", at: "2020-01-01T00:00:00Z" }), KEY],
    ["another account", codexAuth({ refresh: "second-token", at: LATER, account: "other" }), KEY],
    ["an API key", { ...codexAuth({ refresh: "second-token", at: LATER }), OPENAI_API_KEY: "dummy" }, KEY],
    ["rubbish", { tokens: 1 }, KEY],
  ])("after a kill that left %s in the copy, the right login is kept", async (_, left, kept) => {
    const { runScripted, stateDir } = rig();
    writeFiles(stateDir, { "logins/codex-in-use/auth.json": JSON.stringify(left) });
    expect((await runScripted(PROVIDERS.codex, [{ answer: ANSWER }])).result.end).toBe("answered");
    expect(savedToken(stateDir)).toBe(kept);
  });

  test("two lanes never have the login at once", async () => {
    const { runScripted } = rig();
    const order: string[] = [];
    const lane = (name: string) =>
      runScripted(PROVIDERS.codex, (_, index) => {
        order.push(name);
        return index === 0 ? { shell: "sleep 0.5" } : { answer: ANSWER };
      });
    await Promise.all([lane("a"), lane("b")]);
    expect(order.join("")).toMatch(/^(aabb|bbaa)$/);
  });

  test("a full window on an account with credits ends the run", async () => {
    const headers = {
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": "4000000000",
      "x-codex-credits-has-credits": "true",
      "x-codex-credits-unlimited": "false",
    };
    const { runScripted, signals } = rig();
    const { result } = await runScripted(PROVIDERS.codex, [{ shell: "true", headers }, { hang: true }]);
    expect(result).toMatchObject({ end: "refused", refusal: "overage", resetsAt: 4e12 });
    expect(signals()[0]).toEqual({ kind: "windows", windows: [{ minutes: 300, usedPercent: 100, resetsAt: 4e12 }] });
  });

  test("a budget's own server gets its key, and the shell does not", async () => {
    const { runScripted, checkout } = rig({ OWN: KEY });
    const provider = { kind: "budget", tokens_per_day: 1, key_env: "OWN", agent: { kind: "codex", path: parts.codex } };
    const { requests } = await runScripted(provider, [{ shell: "env > env.txt" }, { answer: ANSWER }]);
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(readFileSync(join(checkout, "env.txt"), "utf8")).not.toContain(KEY);
  });
});

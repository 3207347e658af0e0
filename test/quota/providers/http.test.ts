import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { startQuotaServer } from "../../support/quota-server.ts";
import { createRig, zaiRig } from "../rig.ts";
import { sample } from "../samples.ts";

it("sends Z.ai the bare key from the named variable, in one request", async () => {
  const { tick, server } = await zaiRig(undefined, { key_env: "MINE" }, { MINE: " dummy\r\n" });
  await tick().ask("now");
  expect(server.requests).toEqual([{ path: "/api/monitor/usage/quota/limit", authorization: "dummy" }]);
});

it("reads Copilot with the bot's own token and never the forge's", async () => {
  const server = await startQuotaServer();
  server.reply({ body: sample("copilot/ordinary") });
  const ask = (env: Record<string, string>) =>
    createRig(() => ({ kind: "copilot", api_url: server.url }), env)
      .tick()
      .ask("now");
  expect((await ask({ GH_TOKEN: "forge" })).needsUser?.message).toBe("COPILOT_GITHUB_TOKEN is not set");
  await ask({ GH_TOKEN: "forge", COPILOT_GITHUB_TOKEN: "dummy" });
  expect(server.requests).toEqual([{ path: "/copilot_internal/user", authorization: "token dummy" }]);
});

it.each([
  [{}, "GLM_API_KEY is not set"],
  [{ GLM_API_KEY: "one\ntwo" }, "GLM_API_KEY holds characters that no key has"],
  [{ GLM_API_KEY: "“dummy”" }, "GLM_API_KEY holds characters that no key has"],
])("asks the user, and sends nothing, with %j", async (env, message) => {
  const { tick, server } = await zaiRig(undefined, {}, env);
  expect((await tick().ask("now")).needsUser?.message).toBe(message);
  expect(server.requests).toEqual([]);
});

it("names a proxy setting that is no URL", async () => {
  const { tick, server } = await zaiRig(undefined, {}, { GLM_API_KEY: "dummy", HTTP_PROXY: "127.0.0.1:1:x" });
  expect((await tick().ask("now")).reason).toContain("HTTP_PROXY is not a URL");
  expect(server.requests).toEqual([]);
});

it("does not follow a redirect", async () => {
  const { tick, server } = await zaiRig();
  const elsewhere = await startQuotaServer();
  server.reply({ status: 302, headers: { location: `${elsewhere.url}/api/monitor/usage/quota/limit` } });
  expect(await tick().ask("now")).toMatchObject({ lanes: 0, reason: expect.stringContaining("redirect") });
  expect(elsewhere.requests).toEqual([]);
});

it.each([
  ["a server error", { status: 503 }, /HTTP 503/],
  ["a login page", { body: "<html>" }, /not JSON/],
  ["a bare null", { body: "null" }, /unknown shape/],
  ["a huge reply", { body: " ".repeat(300_000) }, /exceeded max size/],
])("skips on %s without troubling the user", async (_, reply, reason) => {
  const { tick, server } = await zaiRig();
  server.reply(reply);
  const verdict = await tick().ask("now");
  expect(verdict).toMatchObject({ lanes: 0, reason: expect.stringMatching(reason) });
  expect([verdict.reading, verdict.needsUser]).toEqual([undefined, undefined]);
});

it("quotes a provider's message on one line, without escapes or the key", async () => {
  const { tick, server } = await zaiRig(undefined, {}, { GLM_API_KEY: "dummy-key-0123456789" });
  server.reply({ body: { success: false, code: 7, msg: "\x1b[2Jno\nRUN: dummy-key-0123456789" } });
  expect((await tick().ask("now")).reason).toBe("Z.ai reported a failure (code 7: no RUN: [key]).");
});

it("goes through the proxy of its environment, unless NO_PROXY names the host", async () => {
  let tunnels = 0;
  const proxy = createServer().on("connect", (_, socket) => {
    tunnels += 1;
    const upstream = connect(Number(new URL(server.url).port), "127.0.0.1", () => socket.write("HTTP/1.1 200\r\n\r\n"));
    socket
      .on("error", () => {})
      .pipe(upstream.on("error", () => {}))
      .pipe(socket);
  });
  await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void proxy.close());
  const env = { GLM_API_KEY: "dummy", HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  const { tick, server } = await zaiRig(undefined, {}, env);

  await tick().ask("now");
  Object.assign(env, { NO_PROXY: "127.0.0.1" });
  await tick().ask("now");
  expect([tunnels, server.requests.length]).toEqual([1, 2]);
});

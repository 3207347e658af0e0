import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { allowHosts } from "../../src/sandbox/endpoints.ts";
import { createSandbox } from "../../src/sandbox/index.ts";
import { createGateway } from "../../src/sandbox/proxy.ts";
import { parts } from "../support/parts.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

const limits = { totalMs: 60_000, memoryBytes: 2 ** 30, storedBytes: 0 };
const PATH = `${dirname(parts.bwrap ?? "/")}:/usr/bin:/bin`;

function machine(files = {}, env = (_user) => ({})) {
  const user = tempDir();
  const stateDir = join(user, ".pyenv/versions/state");
  const [cwd, home] = [join(stateDir, "checkout"), join(stateDir, "home")];
  writeFiles(user, files);
  writeFiles(stateDir, { env: "canary", "checkout/.git/config": "" });
  mkdirSync(home);
  const sandbox = createSandbox({ env: { PATH, HOME: user, ...env(user) }, stateDir, redact: String });
  const paths = { cwd, home, writable: [cwd], readable: [join(cwd, ".git")] };
  const sh = (script, more = {}) => sandbox.run({ argv: ["sh", "-c", script], ...paths, hosts: [], limits, ...more });
  return { user, cwd, home, sh };
}

async function listen(server = createServer((asked, answer) => answer.end(`served ${asked.url}\n`))) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("without a sandbox, the error says how to get one", async () => {
  const sandbox = createSandbox({ env: { PATH: tempDir() }, stateDir: tempDir(), redact: String });
  await expect(sandbox.ensureWorking()).rejects.toMatchObject({
    reach: "setup",
    remedy: expect.stringContaining("Install"),
  });
});

test("an allowed name that resolves to this machine is refused", async () => {
  const host = (await listen()).replace("127.0.0.1", "model.test");
  const gateway = createGateway(allowHosts([host]), {}, async () => [{ address: "127.0.0.1", family: 4 }]);
  const proxy = await listen(createTcpServer(gateway.serve));
  const [answer] = await once(request(`http://${proxy}`, { path: `http://${host}/` }).end(), "response");
  expect([answer.statusCode, gateway.close()]).toEqual([403, [host]]);
});

describe.skipIf(!parts.bwrap)("in bubblewrap", () => {
  test("toolchains show, and the rest of the home, the store and the environment do not", async () => {
    const prefix = ".nvm/versions/node/v20";
    const hidden = [".npmrc", "bin/deploy", ".cargo/credentials.toml", `${prefix}/etc/npmrc`, ".local/share/a"];
    const shown = [".cargo/bin/tool", `${prefix}/bin/node`, ".pyenv/versions/3/lib/a", ".local/bin/node"];
    const files = Object.fromEntries([
      ...hidden.map((name) => [name, "canary"]),
      ...shown.map((name) => [name, "tool"]),
    ]);
    const entries = ["", "bin", ".cargo/bin", `${prefix}/bin`, ".pyenv/shims", ".local/bin"];
    const { user, sh } = machine(files, (user) => ({
      PATH: `.:${entries.map((entry) => join(user, entry)).join(":")}:${PATH}`,
      GH_TOKEN: "canary",
    }));
    const { tail } = await sh(`env; grep -rh . ${user}; test -e /etc/shadow && echo canary`);
    expect(tail).not.toContain("canary");
    expect(tail.match(/^tool$/gm)).toHaveLength(shown.length);
  });

  test("only writable paths can be written", async () => {
    const { sh } = machine({}, (user) => ({ PATH: `${user}/.pyenv/shims:${PATH}` }));
    const { tail } = await sh("for f in a ~/b /tmp/c .git/d ../e /f; do touch $f 2>/dev/null && basename $f; done");
    expect(tail).toBe("a\nb\nc\n");
  });

  test("a symlink made inside opens and overwrites nothing on the host", async () => {
    const { user, cwd, home, sh } = machine({ script: "#!/bin/sh\necho canary", "m2/settings.xml": "mine" });
    chmodSync(join(user, "script"), 0o755);
    symlinkSync(join(user, "script"), join(cwd, "link"));
    symlinkSync(join(user, "m2"), join(home, ".m2"));
    await expect(sh("", { argv: ["./link"] })).rejects.toMatchObject({ code: "not-started" });
    await expect(sh("cat link", { readable: [join(cwd, "link")] })).rejects.toMatchObject({ code: "sandbox-path" });
    await sh("true", { hosts: "registries" });
    expect(readFileSync(join(user, "m2/settings.xml"), "utf8")).toBe("mine");
  });

  test("an allowed port works directly, by proxy and by tunnel, and no other does", async () => {
    const [allowed, other] = [await listen(), await listen()];
    const ways = (host) => `curl -s ${host}/a; curl -s --noproxy '' ${host}/b; curl -sp --noproxy '' ${host}/c`;
    const { sh } = machine();
    const result = await sh(`${ways(allowed)}; ${ways(other)}`, { hosts: [allowed] });
    expect(result).toMatchObject({ tail: "served /a\nserved /b\nserved /c\n", refusedHosts: [other] });
    expect((await sh(ways(allowed))).tail).toBe("");
  });

  test("the user's proxy is used, with a password that stays outside", async () => {
    const asked = [];
    const server = createServer().on("connect", ({ url, headers }, client) => {
      asked.push(url, headers["proxy-authorization"]);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.once("data", () => client.end("HTTP/1.0 200 OK\r\n\r\ntunnelled"));
    });
    const proxy = await listen(server);
    const { sh } = machine({}, () => ({ HTTPS_PROXY: `http://me:canary@${proxy}` }));
    const { tail } = await sh("env | grep canary; curl -sp http://model.test", { hosts: ["model.test"] });
    expect([tail, ...asked]).toEqual(["tunnelled", "model.test:80", `Basic ${btoa("me:canary")}`]);
  });

  test("an install is pointed at the user's registries, without their credentials", async () => {
    const [npm, pip] = [await listen(), await listen()];
    const { sh } = machine({
      ".npmrc": `\uFEFFregistry = "http://me:canary@${npm}/n/"\r\n//${npm}/:_authToken=canary\r\n`,
      ".config/pip/pip.conf": `[global]\nindex-url = http://me:canary@${pip}/p?key=canary\n`,
    });
    const script = "env | grep canary; grep -r canary ~; curl -s $(sed -n s/^registry=//p ~/.npmrc) $PIP_INDEX_URL";
    expect((await sh(script, { hosts: "registries" })).tail).toBe("served /n/\nserved /p\n");
  });

  test("a daemon does not outlive its step", async () => {
    const { cwd, sh } = machine();
    await sh("setsid flock lock sh -c 'touch held; sleep 99' >/dev/null 2>&1 & until [ -e held ]; do sleep 0.01; done");
    expect(spawnSync("flock", ["-n", join(cwd, "lock"), "true"]).status).toBe(0);
  });

  test.each(["sandbox.run", "runOnHost"])("nothing from %s outlives our own SIGKILL", async (run) => {
    const cwd = tempDir();
    const argv = ["flock", "lock", "sh", "-c", "echo held; sleep 99"];
    const script = `import { createSandbox } from "./src/sandbox/index.ts";
      import { runOnHost } from "./src/sandbox/host.ts";
      const sandbox = createSandbox({ ...${JSON.stringify({ env: { PATH, HOME: cwd }, stateDir: tempDir() })}, redact: String });
      const request = ${JSON.stringify({ argv, cwd, home: cwd, writable: [], readable: [], hosts: [], limits })};
      await ${run}({ ...request, onLine: () => process.kill(process.pid, "SIGKILL") });`;
    const bot = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], { env: {} });
    expect(await once(bot, "exit")).toEqual([null, "SIGKILL"]);
    expect(spawnSync("flock", ["-w", "10", join(cwd, "lock"), "true"]).status).toBe(0);
  });
});

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, connect as dial } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/temp.ts";
import { collect, connect, connectAs, onGitHub } from "./support.ts";

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("takes the first token that is set, and registers each form of it as a secret", async () => {
  const { site, repo } = await onGitHub();
  const { token } = await site.addUser("second");
  const secrets: string[] = [];
  const env = { NIGHTSHIFT_GH_TOKEN: "", GH_TOKEN: ` ${token}\r\n`, GITHUB_TOKEN: site.owner.token };
  const forge = await connect(site, { env, addSecret: (secret) => secrets.push(secret) });
  expect(await forge.viewer()).toBe("second");
  expect(secrets).toEqual([token, forge.gitAuthorization(repo)?.split(" ").at(-1)]);
});

test("asks gh for this host's token, and says what to set when there is none", async () => {
  const { site } = await onGitHub();
  const env = { PATH: tempDir(), HOME: tempDir() };
  const none = { reach: "setup", remedy: expect.stringMatching(/NIGHTSHIFT_GH_TOKEN.*gh auth token/) };
  const gh = (script: string) => writeFileSync(join(env.PATH, "gh"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  await expect(connect(site, { env })).rejects.toMatchObject(none);
  gh("echo not logged in; exit 1");
  await expect(connect(site, { env })).rejects.toMatchObject(none);
  gh(`echo a warning >&2; [ "$*" = "auth token --hostname ${new URL(site.url).host}" ] && echo ${site.owner.token}`);
  expect(await (await connect(site, { env })).viewer()).toBe("octocat");
});

test("never offers a GitHub token to Gitea, nor repeats a damaged one", async () => {
  const { site } = await onGitHub();
  await expect(connect({ ...site, kind: "gitea" })).rejects.toMatchObject({
    remedy: expect.stringContaining("GITEA_TOKEN"),
  });
  await expect(connectAs(site, { token: "dummy\nhalf" })).rejects.toThrow(
    /^The token from GH_TOKEN holds a space or another stray character$/,
  );
  expect(site.requests).toEqual([]);
});

test("gives git the token for the forge's own origin only", async () => {
  const { site, forge, repo } = await onGitHub();
  const cloud = await connect({ ...site, apiUrl: "https://api.github.com" });
  const urls = [
    "https://github.com/a/b.git",
    "http://github.com/a/b.git",
    "https://github.com.example/a/b.git",
    "/a/b",
    repo.cloneUrl,
  ];
  expect(urls.filter((cloneUrl) => cloud.gitAuthorization({ ...repo, cloneUrl }))).toEqual([urls[0]]);
  expect(urls.filter((cloneUrl) => forge.gitAuthorization({ ...repo, cloneUrl }))).toEqual([repo.cloneUrl]);
});

test("the token follows neither a Link nor a redirect to another origin", async () => {
  const seen: unknown[] = [];
  const json = { "content-type": "application/json" };
  const other = await serve((request, reply) => {
    seen.push(request.headers.authorization);
    reply.writeHead(200, json).end('{"login":"octocat"}');
  });
  const { url } = await serve((request, reply) => {
    if (request.url === "/user") reply.writeHead(307, { location: `${other.url}/user` }).end();
    else reply.writeHead(200, { ...json, link: `<${other.url}/page>; rel="next"` }).end('[{"id":1}]');
  });
  const forge = await connect({ kind: "github", apiUrl: url, env: { GH_TOKEN: "dummy" } });
  await expect(collect(forge.listRepos("octocat"))).rejects.toThrow("where the token is not sent");
  expect(seen).toEqual([undefined]);
});

test("an address that is not an API is named as the fault", async () => {
  const { site, forge } = await onGitHub();
  const page = await serve((_request, reply) => reply.writeHead(200, { "content-type": "text/html" }).end("<html>"));
  for (const apiUrl of [page.url, `${site.url}/wrong`])
    await expect((await connect({ ...site, apiUrl })).viewer()).rejects.toMatchObject({
      code: "forge-address",
      reach: "setup",
    });
  for (const apiUrl of ["github", "http://me:pw@127.0.0.1/"])
    await expect(connect({ ...site, apiUrl })).rejects.toMatchObject({ reach: "usage" });
  for (const name of ["app", "octocat/..", "a/b/c"])
    await expect(forge.getRepo(name)).rejects.toMatchObject({ reach: "usage" });
  expect(await (await connect({ ...site, apiUrl: `${site.url}/` })).viewer()).toBe("octocat");
});

test("goes through the user's proxy, except where NO_PROXY says not to", async () => {
  const { site } = await onGitHub();
  const { host, port } = new URL(site.url);
  const tunnels: unknown[] = [];
  const proxy = await serve((_request, reply) => reply.writeHead(405).end());
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket
      .on("error", () => {})
      .pipe(dial(Number(port), "127.0.0.1").on("error", () => {}))
      .pipe(socket);
  });
  const viewer = async (more: object) => (await connect(site, { env: { ...site.env, ...more } })).viewer();
  expect(await viewer({ HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" })).toBe("octocat");
  expect(tunnels).toEqual([]);
  expect(await viewer({ http_proxy: new URL(proxy.url).host })).toBe("octocat");
  expect(tunnels).toEqual([host]);
  await expect(viewer({ HTTPS_PROXY: "ftp://me:pw@127.0.0.1" })).rejects.toMatchObject({
    code: "proxy",
    reach: "setup",
  });
});

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { tempDir } from "../support/temp.ts";

/** Plays the vendor. As the CLI's proxy it answers every host itself, so nothing leaves the machine. */
export async function startVendor(usage: unknown, status = 200) {
  const home = tempDir();
  const [key, cert] = [join(home, "key.pem"), join(home, "cert.pem")];
  const command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test";
  const names = ["-addext", "subjectAltName=DNS:api.anthropic.com"];
  execFileSync("openssl", [...command.split(" "), ...names, "-keyout", key, "-out", cert], { stdio: "ignore" });

  const requests: { path: string; authorization?: string }[] = [];
  const answer: RequestListener = async ({ url: path = "", headers }, response) => {
    requests.push({ path, authorization: headers.authorization });
    const isUsage = /\/usage(\?|$)/.test(path);
    // A CLI that quits at the end of its stdin would miss a slow reply.
    if (isUsage) await sleep(200);
    response.writeHead(isUsage ? status : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(isUsage ? usage : {}));
  };
  const secure = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
  const server = createServer(answer).on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    secure.emit("connection", socket);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const env = { HOME: home, PATH, HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: "127.0.0.1", NODE_EXTRA_CA_CERTS: cert };
  return { home, url, env, requests };
}

/** A made-up login of the user's own Claude Code. */
export const CLAUDE_LOGIN = {
  ".claude/.credentials.json": JSON.stringify({
    claudeAiOauth: {
      accessToken: "dummy-own-login",
      expiresAt: 4e12,
      scopes: ["user:inference", "user:profile"],
      subscriptionType: "max",
    },
  }),
};

import { readdirSync, statSync } from "node:fs";
import { Server } from "node:net";
import { NightshiftError } from "../model/errors.ts";
import type { Backend, Confined } from "./backend.ts";
import { type Endpoint, isLoopback } from "./endpoints.ts";
import { proxyEnvironment } from "./environment.ts";
import { type RunOptions, runProcess } from "./runner.ts";
import type { ProcessResult } from "./sandbox.ts";
import type { Mount, View } from "./view.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"];
/** An allowlist, because root owns /etc's secrets and needs no capability to read them. */
const OPEN_IN_ETC =
  /^(alternatives|ld\.so\..*|ld-musl.*|passwd|group|nsswitch\.conf|hosts|host\.conf|gai\.conf|services|protocols|localtime|timezone|locale\.alias|os-release|debian_version|mime\.types|fonts|crypto-policies|ca-certificates|java.*|python[\d.]*|perl)$/;
const OPEN_BELOW_ETC = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/tls/certs",
  "pki/tls/cert.pem",
  "pki/ca-trust",
  "maven/m2.conf",
  "maven/logging",
];

/** Above the kernel's range for outgoing ports, and far from those that tests pick. */
const PROXY_PORT = 61080;

/**
 * Runs inside, before the command: opens each port in the sandbox's network and hands the listening socket out to
 * us. Nothing stays behind to relay, and no socket file is shared.
 */
const HAND_OVER_PORTS = `
const ports = JSON.parse(process.argv[1]);
let left = ports.length;
ports.forEach((port, index) => {
  const server = require("net").createServer();
  server.listen(port, () => process.send(index, server, () => --left || process.exit()));
});`;
/** The command inherits no trace of the channel. The empty environment spares Node the loading of certificates. */
const THEN_COMMAND = `/usr/bin/env -i NODE_CHANNEL_FD=4 "$1" -e "$2" "$3" </dev/null || exit
shift 3; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE; exec "$@" 4<&-`;

export function bubblewrap(program: string, canLimitTmp: boolean, options: RunOptions): Backend {
  const etc = [...readdirSync("/etc").filter((name) => OPEN_IN_ETC.test(name)), ...OPEN_BELOW_ETC];
  return {
    systemPaths: [...SYSTEM, ...etc.map((name) => `/etc/${name}`), process.execPath],
    async run({ request, view, network }: Confined): Promise<ProcessResult> {
      // What is written to these folders is memory, though no process is charged for it.
      const size = canLimitTmp ? ["--size", String(Math.ceil(request.limits.memoryBytes))] : [];
      const wrapper = [program, ...isolation(view, size), "--chdir", request.cwd, "--"];
      const result = network
        ? await runWithNetwork(wrapper, request, network, options)
        : await runProcess({ ...request, argv: [...wrapper, ...request.argv] }, options);
      if (result.exitCode !== 1 || !/^bwrap: .*\n$/.test(result.tail)) return result;
      throw new NightshiftError({
        code: "not-started",
        reach: "job",
        cause: `The sandbox could not start ${request.argv[0]}: ${result.tail.trim()}`,
        remedy: "The program and its interpreter must be in the checkout or installed on PATH.",
      });
    },
  };
}

/**
 * No --new-session: the runner has already left the terminal, and the namespace's first process must stay in the
 * runner's group, since killing it is what ends everything inside.
 */
function isolation({ mounts, links }: View, size: string[]): string[] {
  const closedFolders = mounts.filter(({ path, access }) => access === "hidden" && statSync(path).isDirectory());
  const mount = (one: Mount): string[] => {
    if (closedFolders.includes(one)) return ["--tmpfs", one.path];
    if (one.access === "hidden") return ["--dev-bind", "/dev/null", one.path];
    return [one.access === "write" ? "--bind" : "--ro-bind", one.path, one.path];
  };
  return [
    ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "localhost"],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...["/tmp", "/dev/shm"].flatMap((path) => [...size, "--tmpfs", path]),
    ...mounts.flatMap(mount),
    ...links.flatMap(({ path, target }) => ["--symlink", target, path]),
    ...[...closedFolders.map(({ path }) => path), "/dev", "/"].flatMap((path) => ["--remount-ro", path]),
  ];
}

async function runWithNetwork(
  wrapper: string[],
  request: Confined["request"],
  { allowed, gateway, announce }: NonNullable<Confined["network"]>,
  options: RunOptions,
): Promise<ProcessResult> {
  const inside = ({ host, port }: Endpoint): Endpoint => ({ host: host === "localhost" ? "127.0.0.1" : host, port });
  // Nothing inside has the right to open a port below 1024.
  const loopback = allowed.filter(({ host, port }) => isLoopback(host) && port >= 1024);
  const forwarded = [...new Map(loopback.map((target) => [JSON.stringify(inside(target)), target])).values()];
  let proxyPort = PROXY_PORT;
  while (forwarded.some(({ port }) => port === proxyPort)) proxyPort++;
  announce(proxyPort);

  const listeners: Server[] = [];
  const onListener = (index: unknown, listener: Server): void => {
    if (!(listener instanceof Server)) return;
    const target = forwarded[Number(index)];
    listeners.push(listener);
    listener.on("error", () => {}); // A failed accept concerns one client only.
    listener.on("connection", (client) => (target ? gateway.forward(client, target) : gateway.serve(client)));
  };
  const ports = JSON.stringify([...forwarded.map(inside), { host: "127.0.0.1", port: proxyPort }]);
  const prelude = ["/bin/sh", "-c", THEN_COMMAND, "nightshift", process.execPath, HAND_OVER_PORTS, ports];
  const argv = [...wrapper, ...prelude, ...request.argv];
  const env = { ...request.env, ...proxyEnvironment(proxyPort) };
  try {
    return await runProcess({ ...request, argv, env }, { ...options, onListener });
  } finally {
    for (const listener of listeners) listener.close();
  }
}

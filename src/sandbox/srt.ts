import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import type { Backend, Confined } from "./backend.ts";
import { storing } from "./output.ts";
import { createGateway } from "./proxy.ts";
import { type RunOptions, runProcess } from "./runner.ts";
import type { ProcessResult } from "./sandbox.ts";
import type { Mount } from "./view.ts";

/** srt reads whatever is not denied, so the places where people keep data are closed. */
const CLOSED = ["/Users", "/Volumes", "/private/tmp", "/private/var/folders", "/private/var/root"];

/** macOS, through `@anthropic-ai/sandbox-runtime`. `secret` starts with a folder in which settings may be kept. */
export function srt(program: string, secret: readonly [string, ...string[]], options: RunOptions): Backend {
  return {
    systemPaths: [process.execPath],
    async run({ request, view, network }: Confined): Promise<ProcessResult> {
      const paths = (access: Mount["access"]): string[] =>
        view.mounts.filter((mount) => mount.access === access).map((mount) => mount.path);
      const scratch = storing(() => mkdtempSync(join(secret[0], "srt-")));
      const gateway = network?.gateway ?? createGateway([], {});
      const proxy = createServer((client) => gateway.serve(client)).listen(0, "127.0.0.1");
      try {
        await once(proxy, "listening");
        const { port } = proxy.address() as AddressInfo;
        network?.announce(port);
        const tmp = storing(() => mkdtempSync(join(scratch, "tmp-")));
        const settings = {
          network: { allowedDomains: [], deniedDomains: [], httpProxyPort: port, allowLocalBinding: true },
          filesystem: {
            denyRead: [...CLOSED, ...secret, ...paths("hidden")],
            allowRead: [...paths("read"), ...paths("write"), tmp],
            allowWrite: [...paths("write"), tmp],
            denyWrite: paths("read").filter((path) => paths("write").some((outer) => path.startsWith(`${outer}/`))),
          },
        };
        const file = join(scratch, "settings.json");
        storing(() => writeFileSync(file, JSON.stringify(settings)));
        // srt joins plain arguments into a shell command, so they are quoted here.
        const words = ["/usr/bin/env", `TMPDIR=${tmp}`, ...request.argv];
        const command = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
        // srt itself is not confined, so its folder and home are ones that no command can write to.
        const enter = `cd "$NIGHTSHIFT_CWD" && HOME="$NIGHTSHIFT_PRIVATE_HOME" ${command}`;
        const places = { HOME: scratch, NIGHTSHIFT_CWD: request.cwd, NIGHTSHIFT_PRIVATE_HOME: request.env?.HOME };
        const argv = [process.execPath, program, "--settings", file, "-c", enter];
        return await runProcess({ ...request, argv, cwd: scratch, env: { ...request.env, ...places } }, options);
      } finally {
        gateway.close();
        proxy.close();
        rmSync(scratch, { recursive: true, force: true });
      }
    },
  };
}

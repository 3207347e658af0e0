import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../config/home.ts";
import { ask, type Definition, order, type Scheduler, type Service, writeDefinitions } from "./scheduler.ts";

export function systemd(env: Env): Scheduler {
  const folder = join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "systemd", "user");
  const systemctl = (...args: string[]): Promise<void> => order(env, ["systemctl", "--user", ...args]);
  const isPresent = async (): Promise<boolean> => (await ask(env, ["systemctl", "--user", "show-environment"])).ok;
  const unitsOf = (id: string): string[] =>
    [`${id}.timer`, `${id}.service`].filter((unit) => existsSync(join(folder, unit)));
  const define = (service: Service): Required<Definition>[] => [
    { path: join(folder, `${service.id}.service`), text: serviceUnit(service) },
    ...(service.everyMinutes ? [{ path: join(folder, `${service.id}.timer`), text: timerUnit(service) }] : []),
  ];

  return {
    name: "systemd",
    define,
    isPresent,
    async obstacle() {
      const { stdout } = await ask(env, ["loginctl", "show-user", String(process.getuid?.()), "--property=Linger"]);
      if (!stdout.includes("Linger=no")) return undefined;
      const cause = "systemd runs your services only while you are logged in";
      return { cause, remedy: "Run `loginctl enable-linger` to keep them running.", partly: true };
    },
    async has(id) {
      const [unit] = unitsOf(id);
      return unit !== undefined && existsSync(join(folder, `${wantedBy(unit)}.wants`, unit));
    },
    async install(service) {
      writeDefinitions(define(service));
      const unit = `${service.id}.${service.everyMinutes ? "timer" : "service"}`;
      await systemctl("daemon-reload");
      await systemctl("enable", unit);
      await systemctl("restart", unit);
    },
    async remove(id) {
      const units = unitsOf(id);
      // With no manager running there is nothing to stop, and the files alone would start it at the next login.
      const isLive = await isPresent();
      if (isLive) await systemctl("stop", ...units);
      for (const unit of units) {
        rmSync(join(folder, `${wantedBy(unit)}.wants`, unit), { force: true });
        rmSync(join(folder, unit));
      }
      if (isLive) await systemctl("daemon-reload");
    },
  };
}

function wantedBy(unit: string): string {
  return unit.endsWith(".timer") ? "timers.target" : "default.target";
}

function serviceUnit({ description, argv, env, everyMinutes }: Service): string {
  const lasting = `Restart=on-failure\nRestartSec=30\n\n[Install]\nWantedBy=${wantedBy(".service")}`;
  // systemd refuses a program whose path has a quote in it, so `env` starts it.
  // `mixed` signals Nightshift alone, which parks its jobs and ends its own children.
  return `[Unit]
Description=${description}

[Service]
${Object.entries(env)
  .map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`)
  .join("\n")}
ExecStart=/usr/bin/env ${argv.map((word) => quote(word).split("$").join("$$")).join(" ")}
KillMode=mixed
${everyMinutes ? "Type=oneshot" : lasting}
`;
}

function timerUnit({ description, everyMinutes }: Service): string {
  return `[Unit]
Description=${description}

[Timer]
OnCalendar=*:0/${everyMinutes}
Persistent=true

[Install]
WantedBy=${wantedBy(".timer")}
`;
}

function quote(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Env } from "../../config/home.ts";
import { ask, type Definition, order, type Scheduler, type Service, writeDefinitions } from "./scheduler.ts";

type Value = string | number | boolean | Value[] | { [key: string]: Value };

/** A LaunchAgent runs in the user's session, and so can reach the Keychain, which cron cannot. */
export function launchd(env: Env): Scheduler {
  const domain = `gui/${process.getuid?.()}`;
  const fileOf = (id: string): string => join(env.HOME || homedir(), "Library", "LaunchAgents", `${id}.plist`);
  const define = (service: Service): Required<Definition>[] => [{ path: fileOf(service.id), text: plist(service) }];
  // It fails when the agent is not loaded, which is as good.
  const unload = (id: string): Promise<unknown> => ask(env, ["launchctl", "bootout", domain, fileOf(id)]);

  return {
    name: "launchd",
    define,
    isPresent: async () => (await ask(env, ["launchctl", "print", domain])).ok,
    obstacle: async () => undefined,
    has: async (id) => existsSync(fileOf(id)),
    async install(service) {
      await unload(service.id);
      mkdirSync(dirname(service.outputFile), { recursive: true });
      writeDefinitions(define(service));
      await order(env, ["launchctl", "bootstrap", domain, fileOf(service.id)]);
    },
    async remove(id) {
      await unload(id);
      rmSync(fileOf(id));
    },
  };
}

function plist({ id, argv, env, everyMinutes, outputFile }: Service): string {
  // Unlike StartInterval, a calendar makes up for a start that the machine slept through.
  const timing: Value = everyMinutes
    ? { StartCalendarInterval: Array.from({ length: 60 / everyMinutes }, (_, n) => ({ Minute: n * everyMinutes })) }
    : { RunAtLoad: true, KeepAlive: { SuccessfulExit: false }, ThrottleInterval: 30 };
  const agent = { Label: id, ProgramArguments: argv, EnvironmentVariables: env, StandardErrorPath: outputFile };
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
${xml({ ...agent, ...timing }).join("\n")}
</plist>
`;
}

function xml(value: Value): string[] {
  const within = (tag: string, lines: string[]): string[] => [
    `<${tag}>`,
    ...lines.map((line) => `  ${line}`),
    `</${tag}>`,
  ];
  if (typeof value === "boolean") return [`<${value}/>`];
  if (typeof value === "number") return [`<integer>${value}</integer>`];
  if (typeof value === "string") return [`<string>${value.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)}</string>`];
  if (Array.isArray(value)) return within("array", value.flatMap(xml));
  return within(
    "dict",
    Object.entries(value).flatMap(([key, inner]) => [`<key>${key}</key>`, ...xml(inner)]),
  );
}

import type { Env } from "../../config/home.ts";
import { findProgram } from "../../sandbox/paths.ts";
import { ask, order, type Scheduler, type Service, schedulerError } from "./scheduler.ts";

/** Vixie cron and its heirs cut or refuse a longer command. */
const MAX_COMMAND_BYTES = 990;

export function cron(env: Env): Scheduler {
  const isPresent = async (): Promise<boolean> => findProgram("crontab", env.PATH) !== undefined;

  /** As latin1, which gives back every byte of the user's own lines as it was. */
  async function readLines(): Promise<string[]> {
    const { ok, stdout, complaint } = await ask(env, ["crontab", "-l"]);
    if (ok) return stdout.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
    // Taking any other failure for an empty table would wipe the user's entries.
    if (/no crontab|can't open .*No such file/i.test(complaint)) return [];
    throw schedulerError(`The crontab cannot be read: ${complaint}`);
  }
  const isOurs = (id: string, line: string): boolean => /^\s*[^#\s]/.test(line) && line.trimEnd().endsWith(` # ${id}`);

  async function replace(id: string, line: string): Promise<void> {
    const others = (await readLines()).filter((other) => !isOurs(id, other)).join("");
    const table = Buffer.concat([Buffer.from(others.replace(/[^\n]$/, "$&\n"), "latin1"), Buffer.from(line)]);
    await order(env, ["crontab", "-"], table);
  }

  return {
    name: "cron",
    define: (service) => [{ text: cronLine(service) }],
    isPresent,
    async obstacle() {
      const { ok, stdout } = await ask(env, ["ps", "-A", "-o", "comm="]);
      // macOS starts cron on demand.
      if (!ok || process.platform === "darwin" || /crond?$/m.test(stdout.toString())) return undefined;
      const remedy = "Start it, as with `sudo systemctl enable --now cron` or `sudo service cron start`.";
      return { cause: "No cron daemon is running", remedy, partly: false };
    },
    has: async (id) => (await isPresent()) && (await readLines().catch(() => [])).some((line) => isOurs(id, line)),
    install: (service) => replace(service.id, cronLine(service)),
    remove: (id) => replace(id, ""),
  };
}

function cronLine({ id, argv, env, everyMinutes }: Service): string {
  if (!everyMinutes) throw schedulerError("cron cannot keep a command running", "Use systemd or launchd.");
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`);
  const command = ["/usr/bin/env", ...variables, ...argv.map(quote), "#", id].join(" ");
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    const cause = `The command is longer than cron's limit of ${MAX_COMMAND_BYTES} bytes`;
    throw schedulerError(cause, "Install with a shorter PATH, or with `--scheduler systemd`.");
  }
  return `*/${everyMinutes} * * * * ${command}\n`;
}

/**
 * cron ends a command at a bare `%`, and only some crons turn `\\` into `\`. So `%` is escaped outside the quotes,
 * and a backslash is always followed by a quote, which every cron passes on.
 */
function quote(word: string): string {
  if (/^[\w/.:,+@-]+$/.test(word)) return word;
  return `'${word.replace(/['%\\]/g, (char) => (char === "\\" ? "\\''" : `'\\${char}'`))}'`;
}

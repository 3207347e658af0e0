import { existsSync } from "node:fs";
import { parse } from "dotenv";
import type { Env, Home } from "./home.ts";
import { readTextFile } from "./yaml.ts";

const SECRET_NAME = /TOKEN|SECRET|PASSW|CREDENTIAL|WEBHOOK|(^|_)(API)?KEY$/i;
const SETTING_NAME = /PATH$|_HOME$|_ROOT$|_DIR$|_FILE$|CERTS?$|^NO_PROXY$|^TZ$|^LANG$|^LC_|^NIGHT_?SHIFT_UNLOCK/i;

/** The process's environment over the `env` file, and the values among them that must never leave. */
export function loadEnv(home: Home, inherited: Env): { env: Env; secrets: string[] } {
  const saved = existsSync(home.envFile) ? parse(readTextFile(home.envFile)) : {};
  const given = Object.entries(inherited).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const entries = [...Object.entries(saved).filter(([, value]) => value), ...given];
  const secrets = entries
    .filter(([name]) => !SETTING_NAME.test(name) && (SECRET_NAME.test(name) || name in saved))
    .map(([, value]) => value);
  return { env: Object.fromEntries(entries), secrets };
}

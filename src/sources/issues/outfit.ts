import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Env, type Home, resolvePath } from "../../config/home.ts";
import type { RepoSettings } from "../../config/schema.ts";
import { readTextFile } from "../../config/yaml.ts";
import { describeError, NightshiftError } from "../../model/errors.ts";

/** What the owner gives one repo's issue jobs. */
export interface Outfit {
  instructions: string;
  /** The plugins' folders. */
  plugins: string[];
}

const installedPlugins = z.object({ plugins: z.record(z.string(), z.array(z.object({ installPath: z.string() }))) });

/** A missing part is an error, since work done without it would not be what the owner asked for. */
export function readOutfit({ home, env }: { home: Home; env: Env }, settings: RepoSettings): Outfit {
  return {
    instructions: settings.instructions ? readInstructions(resolvePath(settings.instructions, home.dir)) : "",
    plugins: settings.plugins.map((name) => findPlugin(name, env)),
  };
}

function readInstructions(file: string): string {
  try {
    return readTextFile(file);
  } catch (error) {
    throw missing(
      `The instructions file cannot be read: ${describeError(error)}`,
      "Mend `instructions` in the config.",
    );
  }
}

function findPlugin(name: string, env: Env): string {
  const file = join(env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude"), "plugins", "installed_plugins.json");
  const matches = Object.entries(readInstalled(file)).filter(([id]) => id === name || id.split("@")[0] === name);
  if (matches.length > 1)
    throw missing(`Several plugins are named ${name}`, `Write one of ${matches.map(([id]) => id).join(", ")}.`);
  // Claude Code may list a plugin whose folder it never filled.
  const install = matches[0]?.[1].find(({ installPath: dir }) => existsSync(dir) && readdirSync(dir).length > 0);
  if (install) return install.installPath;
  throw missing(`The Claude Code plugin ${name} is not installed`, `Run \`claude plugin install ${name}\`.`);
}

function readInstalled(file: string): z.infer<typeof installedPlugins>["plugins"] {
  try {
    return existsSync(file) ? installedPlugins.parse(JSON.parse(readTextFile(file))).plugins : {};
  } catch {
    throw missing(`${file} is not a list of plugins that Nightshift can read`, "Check it with `claude plugin list`.");
  }
}

/** It parks a job rather than end it, and leaves other repos alone. */
function missing(cause: string, remedy: string): NightshiftError {
  return new NightshiftError({ code: "outfit", reach: "passing", cause, remedy });
}

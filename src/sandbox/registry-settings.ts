import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import type { Env } from "../config/home.ts";
import { NightshiftError } from "../model/errors.ts";
import { findProgram, realPath } from "./paths.ts";

/** Each package manager's registries as the user wrote them, credentials included. Absent means the default. */
export interface RegistrySettings {
  npm?: string;
  npmScopes: [scope: string, url: string][];
  yarn?: string;
  pip: string[];
  uv: string[];
  cargo?: string;
  go?: string;
  maven: { id: string; mirrorOf: string; url: string }[];
}

type UvFile = { "index-url"?: string; index?: { url: string; default?: boolean }[] };
type CargoFile = {
  source?: Record<string, { "replace-with"?: string; registry?: string }>;
  registries?: Record<string, { index?: string }>;
};

export const DEFAULT_PYTHON_INDEX = "https://pypi.org/simple";

export function readRegistrySettings(env: Env, home: string): RegistrySettings {
  const config = env.XDG_CONFIG_HOME ?? join(home, ".config");
  const npmOption = (name: string): string | undefined =>
    env[`npm_config_${name}`] || env[`NPM_CONFIG_${name.toUpperCase()}`];
  const prefix = dirname(dirname(realPath(findProgram("node", env.PATH) ?? process.execPath)));
  const npm = pairs(env, [
    "/etc/npmrc",
    npmOption("globalconfig") ?? join(prefix, "etc/npmrc"),
    join(config, "pnpm/rc"),
    npmOption("userconfig") ?? join(home, ".npmrc"),
  ]);
  const pip = pairs(env, [
    "/etc/pip.conf",
    join(home, ".pip/pip.conf"),
    join(config, "pip/pip.conf"),
    env.PIP_CONFIG_FILE,
  ]);
  const uv = parsed<UvFile>(env.UV_CONFIG_FILE ?? join(config, "uv/uv.toml"), parseToml);
  const uvDefault = uv?.index?.find((index) => index.default)?.url ?? uv?.["index-url"];
  const cargo = parsed<CargoFile>(join(env.CARGO_HOME ?? join(home, ".cargo"), "config.toml"), parseToml);
  const mirror = cargo?.source?.["crates-io"]?.["replace-with"] ?? "";
  const pipIndex = env.PIP_INDEX_URL || pip.get("index-url") || DEFAULT_PYTHON_INDEX;
  return {
    npm: npmOption("registry") ?? npm.get("registry"),
    npmScopes: [...npm].filter(([key]) => /^@[\w.-]+:registry$/.test(key)),
    yarn:
      env.YARN_NPM_REGISTRY_SERVER ||
      env.YARN_REGISTRY ||
      parsed<{ npmRegistryServer?: string }>(join(home, ".yarnrc.yml"), parseYaml)?.npmRegistryServer ||
      /^registry\s+"?([^"\s]+)/m.exec(text(join(home, ".yarnrc")))?.[1],
    pip: [pipIndex, ...words(env.PIP_EXTRA_INDEX_URL || pip.get("extra-index-url"))],
    uv: [
      env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || uvDefault || pipIndex,
      ...words(env.UV_EXTRA_INDEX_URL),
      ...(uv?.index ?? []).filter((index) => !index.default).map((index) => index.url),
    ],
    cargo: cargo?.source?.[mirror]?.registry ?? cargo?.registries?.[mirror]?.index,
    go: env.GOPROXY || pairs(env, [env.GOENV ?? join(config, "go/env")]).get("GOPROXY"),
    maven: mavenMirrors(text(join(home, ".m2/settings.xml"))),
  };
}

function mavenMirrors(xml: string): RegistrySettings["maven"] {
  return (xml.replace(/<!--.*?-->/gs, "").match(/<mirror>.*?<\/mirror>/gs) ?? []).map((mirror) => {
    const field = (name: string): string => new RegExp(`<${name}>([^<]*)<`).exec(mirror)?.[1]?.trim() ?? "";
    return { id: field("id"), mirrorOf: field("mirrorOf"), url: field("url") };
  });
}

/** `key = value` lines, where an indented line with no key continues the one above. Later files win. */
function pairs(env: Env, files: (string | undefined)[]): Map<string, string> {
  const all = files.map(text).join("\n");
  const lines = all.replace(/\r?\n[ \t]+(?=https?:)/g, " ").matchAll(/^[ \t]*([^\s=#;]+)[ \t]*=(.*)$/gm);
  const expand = (value: string): string => value.replace(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? "");
  return new Map(
    [...lines].map(([, key = "", value = ""]) => [key, expand(value.replace(/["']|\s[#;].*/g, "").trim())]),
  );
}

function parsed<T>(file: string, parse: (text: string) => unknown): T | undefined {
  try {
    return parse(text(file)) as T | undefined;
  } catch {
    // The parser's message quotes the file, which may hold a token.
    const remedy = "Mend the file: Nightshift reads your package registries from it.";
    throw new NightshiftError({ code: "registry-config", reach: "job", cause: `${file} cannot be parsed`, remedy });
  }
}

function text(file: string | undefined): string {
  return file && existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
}

function words(list = ""): string[] {
  return list.split(/\s+/).filter(Boolean);
}

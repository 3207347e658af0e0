import { existsSync, statSync } from "node:fs";
import type { z } from "zod";
import { resolvePath } from "../../config/home.ts";
import { explainIssue } from "../../config/messages.ts";
import { isLocalName } from "../../config/repo-name.ts";
import { parseYaml, readTextFile } from "../../config/yaml.ts";
import { describeError, usageError } from "../../model/errors.ts";
import type { Context } from "../../shift/context.ts";
import { isAllowed } from "../../sources/catalogue/discover.ts";
import type { Terms } from "../../sources/queue/terms.ts";
import { createGit } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import { repoArgument } from "../run.ts";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A local repo's root, or a forge repo that the config allows. */
export async function allowedRepo(typed: string, cwd: string, { config, home, env }: Context): Promise<string> {
  const name = repoArgument(typed, cwd);
  if (!isAllowed(name, config))
    throw usageError(`${name} is not allowed`, `Add it to \`repos\`, or its owner to \`owners\`, in ${home.config}.`);
  if (!isLocalName(name)) return name;
  const found = await findLocalRepo(name, createGit(env)).catch((error) => {
    throw usageError(describeError(error), "");
  });
  return found.name;
}

/** A value from the command line. `nameOf` says what the user called the part that is wrong. */
export function readValue<Value>(schema: z.ZodType<Value>, typed: unknown, nameOf: (key: string) => string): Value {
  const parsed = schema.safeParse(typed, { error: explainIssue });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${nameOf(String(path[0] ?? ""))}: ${message}`);
  throw usageError(faults.join("\n"), "");
}

export function readYamlFile<Schema extends z.ZodType>(typed: string, cwd: string, schema: Schema): z.output<Schema> {
  const file = resolvePath(typed, cwd);
  if (!existsSync(file) || statSync(file).isDirectory()) throw usageError(`There is no file at "${typed}"`, "");
  return parseYaml(readTextFile(file), schema, typed);
}

/** Makes each `from` an absolute path, `owner/name` or an http(s) URL. */
export function withSources<Given extends Terms>(terms: Given, cwd: string): Given {
  const from = terms.from.map((typed) => {
    const address = typed
      .replace(/^(?:ssh:\/\/)?git@([^:/]+)[:/]/, "https://$1/")
      .replace(/^[\w-]+(\.[\w-]+)+\/[^/]+\/[^/]/, "https://$&")
      .replace(/^file:\/\//, "");
    if (!address.includes("://")) return repoArgument(address, cwd);
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
    throw usageError("`from` takes a path, OWNER/NAME, or an http(s) URL with no login in it", "");
  });
  return { ...terms, from };
}

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../src/cli/commands.ts";
import { configSchema } from "../src/config/schema.ts";
import { parts } from "./support/parts.ts";
import { localScene } from "./support/site.ts";

const read = (file: string) => readFileSync(file, "utf8");
const pages = readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

function synopses(command: Command, before = ""): string[] {
  const name = `${before}${command.name()}`;
  const args = command.registeredArguments.map(
    (arg) => `${arg.required ? "<" : "["}${arg.name()}${arg.variadic ? "..." : ""}${arg.required ? ">" : "]"}`,
  );
  const flags = command.options.map(({ long, short, mandatory }) => (mandatory ? long : `[${long ?? short}]`));
  const own = command.commands.length > 0 && flags.length === 0 ? [] : [[name, ...args, ...flags].join(" ")];
  return [...own, ...command.commands.flatMap((inner) => synopses(inner, `${name} `))];
}

test("docs/commands.md has every command with its arguments and options, and no other", async () => {
  const real = [];
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const command = new Command(name).enablePositionalOptions();
    (await load())(command, { env: {}, cwd: "/" });
    real.push(...synopses(command));
  }
  const written = [...read("docs/commands.md").matchAll(/^nightshift (.+)$/gm)].map(([, line]) => line);
  expect(written.toSorted().join("\n")).toBe(real.toSorted().join("\n"));
});

test("docs/config.md has every top-level key, and no other", () => {
  const [, keys] = read("docs/config.md")
    .split(/^## /m)
    .find((section) => section.startsWith("Keys"))
    .split(/^\| ---.*$/m);
  const written = keys
    .split("\n")
    .flatMap((row) => [...(row.split("|")[2] ?? "").matchAll(/`(\w+)`/g)].map(([, key]) => key));
  expect(written.toSorted()).toEqual(Object.keys(configSchema({ dir: "/", taskIds: [] }).shape).sort());
});

test("the README lists every page, and every link between pages leads somewhere", () => {
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  const headings = (file: string) =>
    [...read(file).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || headings(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

describe.skipIf(!parts.bwrap)("the README's commands", () => {
  test("run in an empty home", async () => {
    const { bot, repo } = localScene();
    const lines = [...read("README.md").matchAll(/^nightshift ([^#\n]+)/gm)].map(([, line]) => line.trim());
    expect(lines.length).toBeGreaterThan(4);
    for (const line of lines) {
      const args = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', "").replace("~/code/app", repo));
      // With no terminal, `init` only says which flags it needs.
      const { exitCode, stderr } = await bot.run(...args, ...(args[0] === "init" ? ["--help"] : []));
      expect({ line, exitCode, stderr }).toMatchObject({ exitCode: 0 });
    }
  });
});

import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import Parser from "rss-parser";
import { describe, expect, onTestFinished, test } from "vitest";
import { HOSTILE, startHook } from "../report/support.ts";
import { createBot } from "../support/bot.ts";
import { parts } from "../support/parts.ts";
import { forgeScene, localScene } from "../support/site.ts";

describe.skipIf(!parts.bwrap)("the morning after", () => {
  test("a pull request is in the brief, the feeds and the chat, and a refused message fails no shift", async () => {
    const hook = await startHook();
    const config = {
      feed: { daily: "~/notes/YYYY-MM-DD.md" },
      notify: { to: "Slack", brief_at: "off", each_shift: true },
    };
    const { bot, runTask } = await forgeScene({ config });
    writeFileSync(join(bot.home, "env"), `NIGHTSHIFT_SLACK_WEBHOOK=${hook.url}\n`);
    await bot.json("dry-run", "--now");
    expect(readdirSync(bot.userHome)).not.toContain("notes");
    hook.replies.push({ status: 503 });
    const { url } = await runTask();

    const notes = join(bot.userHome, "notes");
    expect(readFileSync(join(notes, readdirSync(notes)[0]), "utf8")).toContain(`<${url}>`);
    expect((await bot.run("brief")).stdout).toContain(`Add numbers given as text (pull request) ${url}`);
    expect(await bot.json("brief")).toMatchObject({ counts: { pr: 1 }, quota: [{ provider: "budget", tokens: 3000 }] });
    expect((await bot.run("brief", "--format", "markdown")).stdout).toContain("## Made");
    const atom = await new Parser().parseString((await bot.run("brief", "--format", "atom")).stdout);
    expect(atom.items[1].link).toBe(url);

    await runTask();
    await runTask();
    expect(hook.requests.map(({ body }) => body.includes(url))).toEqual([true, true]);
    expect((await bot.run("brief", "--send")).stdout).toBe("Sent to slack.");
    const log = readFileSync(join(bot.home, "logs/nightshift.log"), "utf8");
    expect(log).toContain("HTTP 503");
    expect(log).not.toContain("s3cret");
  });

  test("a sensitive change is only counted, except on its own page", async () => {
    const implement = 'write("sum.js", read("sum.js") + "// leaky\\n"); answer({ summary: "leaky", sensitive: true })';
    const { bot, runTask } = localScene({ steps: { implement } });
    const { id } = await runTask();
    for (const args of [
      ...["text", "markdown", "atom"].map((format) => ["brief", "--format", format]),
      ["report", "--md"],
    ]) {
      const { stdout } = await bot.run(...args);
      expect(stdout).toContain("1 sensitive result");
      expect(stdout).not.toMatch(/leaky|code-quality/);
    }
    expect((await bot.run("report", id, "--md")).stdout).toMatch(/Do not share[\s\S]*\+\/\/ leaky/);
  });

  test.skipIf(!parts.chromium)("the pages read well offline, on a phone and in the dark, and run nothing", async () => {
    const hostile = JSON.stringify(HOSTILE + "x".repeat(200));
    const steps = {
      implement: `write("sum.js", read("sum.js") + "// " + JSON.stringify(${hostile}) + "\\n"); answer({ summary: ${hostile} })`,
      review: `answer({ passed: read("sum.js").split("\\n").length > 3, feedback: ${hostile}, issues: [] })`,
    };
    const { bot, runTask } = localScene({ steps, config: { feed: { daily: "~/notes" } } });
    const { id, outcome } = await runTask();
    expect(outcome).toBe("branch");
    expect(readdirSync(join(bot.userHome, "notes"))).toHaveLength(1);
    const browser = await chromium.launch({ executablePath: parts.chromium, env: bot.env });
    onTestFinished(() => browser.close());

    for (const args of [[], [id]]) {
      const file = (await bot.run("report", ...args)).stdout;
      expect(statSync(file).mode & 0o777).toBe(0o600);
      const page = await browser.newPage({ offline: true, viewport: { width: 1100, height: 800 } });
      const loaded = [];
      page.on("request", (request) => loaded.push(request.url()));
      await page.goto(pathToFileURL(file).href);
      expect(loaded).toHaveLength(1);
      expect(await page.locator("script, img").count()).toBe(0);
      expect(await page.locator("body :is(h1, h2)").first().textContent()).toMatch(
        /^(Nightshift made 1 branch|Branch: )/,
      );
      expect(await page.locator("section:has(> h2:text('Near misses'))").textContent()).toContain("<script>");
      expect(await page.locator("ins").first().textContent()).toContain("</code><script>");
      const [proven, notProven] = await Promise.all(
        ["Proven", "Not proven"].map((name) => page.getByRole("heading", { name, exact: true }).boundingBox()),
      );
      expect(notProven.y).toBe(proven.y);
      expect(await page.locator("figure svg").count()).toBe(args.length > 0 ? 0 : 2);

      const colours = () =>
        page.$$eval("body, svg path[fill^=var]", (all) =>
          all.map((one) => getComputedStyle(one)[one.localName === "body" ? "color" : "fill"]),
        );
      const light = await colours();
      await page.emulateMedia({ colorScheme: "dark" });
      for (const [index, colour] of (await colours()).entries()) expect(colour).not.toBe(light[index]);
      await page.setViewportSize({ width: 360, height: 700 });
      await page.$$eval("details", (all) => all.map((one) => one.toggleAttribute("open")));
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    }
  });
});

test("works with no history, and names what is wrong with bad input", async () => {
  const bot = createBot();
  expect((await bot.run("brief")).stdout).toContain("ran no job");
  expect(readFileSync((await bot.run("report")).stdout, "utf8")).toContain("ran no job");
  const refusal = async (...args) => {
    const { exitCode, stderr } = await bot.run(...args);
    expect(exitCode).toBe(2);
    return stderr;
  };
  expect(await refusal("brief", "--since", "soon")).toContain('cannot read "soon"');
  expect(await refusal("brief", "--send")).toContain("notify.to");
  expect(await refusal("report", "../x")).toContain("There is no job");
  expect(await refusal("report", "--out", ".")).toContain("Cannot write");
  for (const [notify, message] of [
    [{ to: "https://chat.test/hook/s3cret-path" }, "expected one of discord"],
    [{ to: { kind: "slack", url_env: "https://chat.test/s3cret" } }, "env file"],
    [{ to: "telegram" }, "chat_id"],
    [{ brief_at: "25:00" }, "expected a time"],
  ]) {
    bot.configure({ notify });
    const stderr = await refusal("run");
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("s3cret");
  }
});

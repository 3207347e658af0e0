import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { createBot } from "../support/bot.ts";
import { git, makeRepo } from "../support/git.ts";
import { parts } from "../support/parts.ts";
import { startQuotaServer } from "../support/quota-server.ts";
import { forgeScene, localScene } from "../support/site.ts";
import { writeFiles } from "../support/temp.ts";

const read = (file) => readFileSync(file, "latin1");

/** Puts stand-ins for the system's schedulers first on the PATH, so that no test reaches the machine's own. */
function withSchedulers<Scene extends { bot }>(scene: Scene, more: Record<string, string> = {}) {
  const { dir, env, userHome } = scene.bot;
  const [table, calls] = [join(dir, "table"), join(dir, "calls")];
  const wants = `${userHome}/.config/systemd/user/timers.target.wants`;
  const scripts = {
    crontab: `[ "$1" = - ] && exec cat > ${table}; cat ${table} 2>/dev/null || { echo "no crontab for me" >&2; exit 1; }`,
    ps: "echo cron",
    systemctl: `echo "$*" >> ${calls}; [ "$2" != enable ] || { mkdir -p ${wants} && ln -sf ../$3 ${wants}/$3; }`,
    loginctl: "echo Linger=no",
    launchctl: `echo "$*" >> ${calls}`,
    ...more,
  };
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(dir, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(dir, "bin", name), 0o755);
  }
  env.PATH = `${dir}/bin:${env.PATH}`;
  return { ...scene, table, calls };
}

async function doctor(bot) {
  const { stdout, exitCode } = await bot.run("doctor", "--json");
  const { checks } = JSON.parse(stdout);
  const failed = checks.filter(({ status }) => status === "fail");
  for (const { remedy } of failed) expect(remedy).toMatch(/\w/);
  expect(exitCode === 0).toBe(failed.length === 0);
  return {
    exitCode,
    stdout,
    failed: failed.map(({ name }) => name),
    ...Object.fromEntries(checks.map((one) => [one.name, one])),
  };
}

describe("install", () => {
  test("keeps every byte of the other entries, and its line runs a tick", async () => {
    const { bot, table } = withSchedulers({ bot: createBot() });
    bot.env.NIGHTSHIFT_HOME = join(bot.dir, `it's 100% "mine"`);
    const theirs = "MAILTO=me\n# caf\xe9\n0 3 * * * backup # nightshift-tick\n";
    writeFileSync(table, theirs.trimEnd(), "latin1");
    await bot.run("install", "--scheduler", "cron");
    await bot.run("install", "--scheduler", "cron");
    const { stdout: line } = await bot.run("install", "--print", "--scheduler", "cron");
    expect(read(table)).toBe(`${theirs}${line}\n`);

    const tick = await execa("/bin/sh", ["-c", line.replace("*/15 * * * * ", "")], { env: {}, extendEnv: false });
    expect(tick.stdout + tick.stderr).toBe("");
    expect(await bot.json("status")).toMatchObject({ scheduler: "cron", lastGoodTick: { decision: "skip" } });

    await bot.run("uninstall");
    expect(read(table)).toBe(theirs);
    expect((await bot.run("uninstall")).stdout).toBe("No schedule is installed.");
  });

  test("writes nothing over a crontab that it cannot read", async () => {
    const crontab = '[ "$1" = - ] && exec cat > "$HOME/written"; echo "Permission denied" >&2; exit 1';
    const { bot } = withSchedulers({ bot: createBot() }, { crontab });
    const { exitCode, stderr } = await bot.run("install", "--scheduler", "cron");
    expect([exitCode, existsSync(join(bot.userHome, "written"))]).toEqual([1, false]);
    expect(stderr).toContain("Permission denied");
  });

  test("moves from one scheduler to another, leaving one schedule", async () => {
    const { bot, table, calls } = withSchedulers({ bot: createBot() });
    const timer = join(bot.userHome, ".config/systemd/user/nightshift-tick.timer");
    const agent = join(bot.userHome, "Library/LaunchAgents/nightshift-tick.plist");
    await bot.run("install", "--scheduler", "cron");
    expect((await bot.run("install", "--scheduler", "systemd")).stderr).toContain("enable-linger");
    expect([read(table), existsSync(timer)]).toEqual(["", true]);
    await bot.run("install", "--scheduler", "launchd");
    expect([existsSync(timer), existsSync(agent)]).toEqual([false, true]);
    expect(read(calls)).toMatch(/restart nightshift-tick.timer.*bootstrap.*stop nightshift-tick.timer/s);
    await bot.run("uninstall");
    expect(existsSync(agent)).toBe(false);
  });

  test("--print needs no scheduler, and installing says that there is none", async () => {
    const bot = createBot({ env: { PATH: "/nonexistent" } });
    expect((await bot.run("install", "--print")).stdout).toContain(process.execPath);
    expect(await bot.run("install")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("not available") });
  });
});

describe.skipIf(!parts.bwrap || !parts.claude)("doctor and init", () => {
  test("a key in the shell alone fails, until init has saved it", async () => {
    const quota = await startQuotaServer();
    const config = `# mine\nproviders: [{ kind: zai, api_url: "${quota.url}" }]\n`;
    const { bot, table } = withSchedulers({ bot: createBot({ config, env: { GLM_API_KEY: "dummy-key-123456" } }) });
    expect((await doctor(bot)).failed).toEqual(["secrets", "agent zai", "quota zai"]);

    const repo = makeRepo(join(bot.dir, "app"), { "README.md": "Hello" });
    const init = () => bot.run("init", "--provider", "zai", "--repo", "app", "--repo", repo, "--install");
    expect(await init()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("PLAN:") });
    const written = read(join(bot.home, "config.yaml"));
    expect(written.startsWith(config) && written.split(repo).length).toBe(2);
    expect(statSync(join(bot.home, "env")).mode & 0o777).toBe(0o600);
    await init();
    expect(read(join(bot.home, "config.yaml"))).toBe(written);

    const healthy = await doctor(bot);
    expect(healthy).toMatchObject({ failed: [], schedule: { status: "ok" }, "quota zai": { detail: "5 h: 10% used" } });
    expect(healthy.stdout + read(table)).not.toContain("dummy-key");
    writeFileSync(table, "");
    bot.configure(`${written}notify: { to: slack }`);
    expect((await doctor(bot)).failed).toEqual(["secrets", "schedule"]);
  });

  test("doctor uses the PATH that was installed, and not the shell's", async () => {
    const { bot, configure } = withSchedulers(localScene());
    await bot.run("install");
    writeFiles(bot.dir, { "later/poetry": "#!/bin/sh\n" });
    chmodSync(join(bot.dir, "later/poetry"), 0o755);
    bot.env.PATH += `:${bot.dir}/later`;
    configure({ providers: [{ kind: "budget", tokens_per_day: 9, agent: { command: "poetry" } }] });
    expect(await doctor(bot)).toMatchObject({ failed: ["agent budget"], path: { status: "warn" } });
    await bot.run("install");
    expect((await doctor(bot)).failed).toEqual([]);
  });

  test("doctor checks the forge's token and each repo", async () => {
    const { bot, site, configure } = withSchedulers(await forgeScene());
    configure({ repos: ["octocat/app", "octocat/typo", join(bot.dir, "gone")] });
    expect((await doctor(bot)).failed).toEqual(["secrets", "forge", `repo ${bot.dir}/gone`]);
    writeFiles(bot.home, {
      env: Object.entries(site.env)
        .map((entry) => entry.join("="))
        .join("\n"),
    });
    expect(await doctor(bot)).toMatchObject({
      failed: ["repo octocat/typo", `repo ${bot.dir}/gone`],
      forge: { detail: expect.stringContaining("Logged in as octocat") },
    });
  });

  test("doctor reports a bad config by its line", async () => {
    const { config, exitCode } = await doctor(createBot({ config: "\nmax_parallel: many\n" }));
    expect([exitCode, config.detail]).toEqual([2, expect.stringContaining("config.yaml:2")]);
  });

  test("init runs one first job, and schedules nothing unasked", async () => {
    const { bot, repo, table } = withSchedulers(
      localScene({ config: { enabled_tasks: ["code-quality", "bus-factor"] } }),
    );
    expect((await bot.run("init", "--first-job")).exitCode).toBe(0);
    expect(await bot.json("history")).toMatchObject([{ state: "ended" }]);
    expect([existsSync(table), git(repo, "status", "--porcelain")]).toEqual([false, ""]);
  });

  test("init with no terminal asks nothing and spends nothing, and refuses bad flags", async () => {
    const { bot } = withSchedulers({ bot: createBot() });
    for (const flags of [
      ["--repo", "."],
      ["--repo", "nowhere"],
      ["--owner", "a/b"],
      ["--gitea-url", "host"],
    ])
      expect((await bot.run("init", ...flags)).exitCode).toBe(2);
    expect(existsSync(join(bot.home, "config.yaml"))).toBe(false);
    expect(await bot.run("init")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("--provider") });
    expect(read(join(bot.home, "config.yaml"))).toMatch(/^(#.*\n+)+$/);
  });
});

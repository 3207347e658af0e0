import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { gateNote } from "../../src/report/gate/index.ts";
import { chainHash, type JournalRow } from "../../src/store/journal.ts";
import { CLI, createBot } from "../support/bot.ts";
import { git, makeRepo } from "../support/git.ts";
import { writeFiles } from "../support/temp.ts";

const CHECK = "grep -q ready state.txt";

function checkout(env = {}) {
  const bot = createBot({ env });
  const repo = makeRepo(join(bot.dir, "my app"), {
    "state.txt": "draft\n",
    ".gitignore": "*.log\n",
    "sub/state.txt": "ready\n",
  });
  const flightIn = (cwd, ...args) => {
    const child = execa(process.execPath, [CLI, "flight", ...args], {
      cwd,
      env: bot.env,
      extendEnv: false,
      reject: false,
      all: true,
      input: "typed\n",
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  const flight = (...args) => flightIn(repo, ...args);
  const gate = async () => {
    const { stdout, exitCode } = await flight("gate", "--json");
    return { exitCode, ...JSON.parse(stdout) };
  };
  return { bot, repo, flight, flightIn, gate, write: (files) => writeFiles(repo, files) };
}

async function started(...more) {
  const made = checkout();
  await made.flight("init", "Get it ready", "--done", CHECK, ...more);
  return made;
}

function filesIn(dir) {
  return readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) => statSync(join(dir, name)).isFile());
}

test("a flight goes from red to green, is exported, and leaves the user's git directory as it was", async () => {
  const { bot, repo, flight, gate, write } = checkout({ MY_API_KEY: "hunter2-hunter2-hunter2" });
  const gitFiles = () => filesIn(join(repo, ".git")).map((name) => [name, statSync(join(repo, ".git", name)).mtimeMs]);
  const before = gitFiles();

  await flight("init", "Get <b>it</b> ready", "--deadline", "2h", "--risk", "Old readers");
  await flight("done", "It is ready", "--cmd", CHECK);
  expect((await flight("check")).exitCode).toBe(1);
  const ran = await flight(
    "run",
    "--target",
    "state.txt",
    "--",
    "cat; echo $MY_API_KEY >&2; echo ready > state.txt; exit 3",
  );
  expect(ran).toMatchObject({ exitCode: 3, stdout: "typed", stderr: expect.stringContaining("hunter2") });
  await flight("step", "All criteria pass", "state.txt");
  await flight("tick", "--progress", "100%", "--note", "Finished");
  expect(await gate()).toMatchObject({ exitCode: 1, criteria: [{ status: "stale" }] });

  expect((await flight("run", "--", "grep", "-q", "ready", "state.txt")).exitCode).toBe(0);
  write({ "ignored.log": "noise" });
  expect((await flight("diff")).stdout).toContain("-draft\n+ready");
  expect((await flight("brief")).stdout).toMatch(
    /GREEN[\s\S]*checkpoint: 100%, Finished[\s\S]*Not proven:\n.*Old readers/,
  );
  expect((await flight("export")).exitCode).toBe(0);
  const { id, ...verdict } = await gate();
  expect(verdict).toMatchObject({ exitCode: 0, goalposts: [], nearMisses: ["It is ready: failed 1 time first"] });

  const exported = join(repo, ".nightshift", "flights", id);
  const names = filesIn(exported);
  expect(names).toEqual(expect.arrayContaining(["contract.json", "events.jsonl", "report.md", "report.html"]));
  expect(names.filter((name) => name.startsWith("evidence/"))).toHaveLength(3);
  const everything = names.map((name) => readFileSync(join(exported, name), "utf8")).join("\n");
  expect(everything).toContain("[redacted]");
  expect(everything).not.toContain("hunter2");
  expect(everything).not.toContain(bot.dir);
  expect(readFileSync(join(exported, "report.html"), "utf8")).not.toContain("<b>it</b>");
  expect((await flight("report")).stdout).toMatch(
    /^# Proven: [\s\S]*## Not proven[\s\S]*## Near misses[\s\S]*## Trend/,
  );
  expect(gitFiles()).toEqual(before);
  expect((await bot.run("verify")).exitCode).toBe(0);

  git(repo, "add", "-A");
  git(repo, "commit", "-qm", "Ready");
  expect((await gate()).exitCode).toBe(0);
});

test("a receipt goes stale with any change to the files, and counts only for its own command at the root", async () => {
  const { repo, flight, flightIn, gate, write } = await started();
  await flightIn(join(repo, "sub"), "run", "--", CHECK);
  await flight("run", "--", `${CHECK} || true`);
  expect((await gate()).criteria[0].status).toBe("not-run");

  makeRepo(join(repo, "nested"), { "inner.txt": "one" });
  const odd = Buffer.concat([Buffer.from(`${repo}/`), Buffer.from([0xff])]);
  write({ "state.txt": "ready\n", ".gitattributes": "* text=auto eol=lf\n" });
  await flight("check");
  expect((await gate()).exitCode).toBe(0);
  git(repo, "update-index", "--assume-unchanged", "state.txt");
  const trees = [(await gate()).tree];
  for (const change of [
    () => write({ "state.txt": "ready\r\n" }),
    () => write({ "state.txt": "READY\r\n" }),
    () => write({ "nested/inner.txt": "two" }),
    () => writeFileSync(odd, "not UTF-8"),
    () => {
      git(repo, "mv", "sub", "moved");
      git(repo, "reset", "-q");
      symlinkSync("moved", join(repo, "sub"));
    },
  ]) {
    change();
    const verdict = await gate();
    expect(verdict).toMatchObject({ exitCode: 1, criteria: [{ status: "stale" }] });
    expect(trees).not.toContain(verdict.tree);
    trees.push(verdict.tree);
  }
});

test("a forged receipt is caught, with or without a fitting hash", async () => {
  const { bot, flight, gate } = await started();
  await flight("check");
  const { id, criteria } = await gate();
  const { database, journal } = bot.store();
  const forged = { ...criteria[0].receipt, exitCode: 0 };

  journal.append(
    id,
    gateNote({ kind: "receipt", receipt: { ...forged, output: { file: `${id}/made-up.txt`, sha256: "0" } } }),
  );
  expect(await gate()).toMatchObject({ exitCode: 1, proven: [], criteria: [{ status: "tampered" }] });

  const event = JSON.stringify(gateNote({ kind: "receipt", receipt: forged }));
  database.run("INSERT INTO journal (at, job, event, hash) VALUES (1, :id, :event, 'made up')", { id, event });
  const verdict = await gate();
  expect(verdict).toMatchObject({ exitCode: 1, proven: [] });
  expect(verdict.objections.join()).toMatch(/journal entry \d+ .* was changed/);
  expect(await flight("verify")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("CHANGED") });
});

test("a failed receipt that is rewritten or deleted is caught", async () => {
  const { bot, flight, gate } = await started();
  await flight("check");
  const { database } = bot.store();
  for (const trigger of ["journal_no_update", "journal_no_delete"]) database.run(`DROP TRIGGER ${trigger}`);
  const [, before, row] = database.all<JournalRow>("SELECT * FROM journal ORDER BY seq");

  const event = row.event.replace('"exitCode":1', '"exitCode":0');
  const hash = chainHash(before.hash, { ...row, event });
  database.run("UPDATE journal SET event = :event, hash = :hash WHERE seq = :seq", { event, hash, seq: row.seq });
  expect(await gate()).toMatchObject({ exitCode: 1, proven: [], criteria: [{ receipt: { exitCode: 0 } }] });

  database.run("DELETE FROM journal WHERE seq >= :seq", { seq: row.seq });
  expect((await flight("verify")).stdout).toContain("are missing");
});

test("edited evidence is caught, and is not exported", async () => {
  const { bot, repo, flight, gate, write } = await started();
  write({ "state.txt": "ready\n" });
  const { criteria } = JSON.parse((await flight("check", "--all", "--json")).stdout);
  appendFileSync(join(bot.home, "evidence", criteria[0].receipt.output.file), "42 tests passed\n");
  expect(await gate()).toMatchObject({ exitCode: 1, criteria: [{ status: "tampered" }] });
  expect(await flight("export")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("was changed") });
  expect(existsSync(join(repo, ".nightshift"))).toBe(false);
});

test("a moved goalpost keeps the gate red until the owner accepts it, and is shown even then", async () => {
  const { flight, gate, write } = await started();
  write({ "state.txt": "nearly\n" });
  const moved = await flight("done", "true", "--replace", "1", "--reason", "Too strict");
  expect(moved.stderr).toMatch(/MOVED GOALPOST.*grep -q ready.*Too strict/);
  expect(await flight("check")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("the original is unmet"),
    stderr: expect.stringContaining(`$ ${CHECK}`),
  });

  await flight("accept");
  const verdict = await gate();
  expect(verdict.exitCode).toBe(0);
  expect(verdict.notProven.join()).toContain(CHECK);
  expect((await flight("report")).stdout).toMatch(/goalposts[\s\S]*Too strict/i);
});

test("drift is flagged, and three checkpoints with no gain stop new work", async () => {
  const { repo, flight, write } = await started("--non-goal", "Do not touch sub/");
  write({ "sub/state.txt": "meddled\n" });
  expect((await flight("step", "Tidy up")).stderr).toMatch(/DRIFT: .*non-goal.*sub\/state.txt/);
  const exits = [];
  for (let tick = 0; tick < 3; tick++) exits.push((await flight("tick", "--progress", "0")).exitCode);
  expect(exits).toEqual([0, 0, 1]);
  expect(await flight("run", "--", "touch", "more")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("STOP"),
  });
  expect(existsSync(join(repo, "more"))).toBe(false);
});

test("a checkpoint that is due and not given is recorded with no progress", async () => {
  const { bot, flight, gate } = await started();
  const { id } = await gate();
  const { journal } = bot.store();
  for (let step = 0; step < 7; step++) journal.append(id, gateNote({ kind: "work", summary: "Edit", files: [] }));
  const eighth = await flight("run", "--", "echo", "--", "--help");
  expect(eighth).toMatchObject({ stdout: "-- --help", stderr: expect.stringContaining("A checkpoint is due") });
  await flight("step", "Ninth");
  expect(await gate()).toMatchObject({ checkpointDue: false, trend: [{ percent: 0 }] });
});

test("an interrupted criterion proves nothing, even if it exits 0", async () => {
  const { flight, gate } = checkout();
  await flight("init", "Wait", "--done", "trap 'exit 0' TERM; echo up; while :; do sleep 0.1; done");
  const checking = flight("check");
  for await (const line of checking.iterable({ from: "stderr" })) if (line === "up") checking.kill("SIGTERM");
  expect(await gate()).toMatchObject({ exitCode: 1, criteria: [{ status: "failed", receipt: { exitCode: null } }] });
});

test("bad usage is refused with its cause", async () => {
  const { bot, flight, flightIn } = checkout();
  mkdirSync(join(bot.dir, "plain"));
  const refusals = await Promise.all([
    flightIn(join(bot.dir, "plain"), "status"),
    flight("gate"),
    flight("init", "Goal", "--deadline", "soon"),
  ]);
  await flight("init", "Goal");
  refusals.push(
    ...(await Promise.all([
      flight("init", "Other"),
      flight("done", "All tests pass"),
      flight("tick", "--progress", "lots"),
      flight("step", "Did it", "nowhere.txt"),
    ])),
  );
  const causes = [
    "not in a git checkout",
    "No flight",
    "Cannot read the deadline",
    "is under way",
    "is words",
    "0 to 100",
    "is not a file",
  ];
  expect(refusals.map(({ exitCode, stderr }) => ({ exitCode, stderr }))).toEqual(
    causes.map((cause) => ({ exitCode: 2, stderr: expect.stringContaining(cause) })),
  );
});

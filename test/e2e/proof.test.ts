import { describe, expect, test } from "vitest";
import { parts } from "../support/parts.ts";
import { forgeScene } from "../support/site.ts";

async function pullFor(scene) {
  const { site, repo, runTask } = await forgeScene(scene);
  expect(await runTask()).toMatchObject({ outcome: "pr" });
  return (await site.owner.items(repo))[0];
}

describe.skipIf(!parts.bwrap)("a pull request says what is not proven", () => {
  test("with no runnable check, a change to code is an unproven draft", async () => {
    expect(await pullFor({ config: { checks: [] } })).toMatchObject({
      draft: true,
      body: expect.stringMatching(/Unproven[\s\S]*no check/),
    });
  });

  test("a change to prose needs no check", async () => {
    const implement = 'write("README.md", "# Sum\\n\\nAdds a and b.\\n"); answer({ summary: "Name the arguments" })';
    expect(await pullFor({ steps: { implement }, config: { checks: [] } })).toMatchObject({ draft: false });
  });

  test("a check that was already red is shown as such", async () => {
    const { body, draft } = await pullFor({ config: { checks: ["node sum.test.js", "false"] } });
    expect(body).toMatch(
      /`false` \| exit 1.*exit 1.*already failing[\s\S]*Not proven[\s\S]*`false` was already failing/,
    );
    expect(draft).toBe(false);
  });

  test("an edit to an existing test is pointed out", async () => {
    const implement =
      'write("sum.test.js", read("sum.test.js").replace("1, 2), 3", "2, 2), 4")); answer({ summary: "Other numbers" })';
    expect((await pullFor({ steps: { implement } })).body).toMatch(/Existing tests were edited.*`sum\.test\.js`/);
  });

  test("a flaky check is not blamed on the change", async () => {
    // The home outlasts a rerun, so this fails on the change the first time only.
    const flaky = "! grep -q Number sum.js || test -e ~/seen || { touch ~/seen; false; }";
    const { body } = await pullFor({ config: { checks: ["node sum.test.js", flaky], max_review_iterations: 1 } });
    expect(body).toMatch(/Not proven[\s\S]*is flaky/);
  });

  test("nor is the change credited with one that failed on the base by chance", async () => {
    // This fails only in a home that has seen no change yet, which is its first run.
    const flaky = "grep -q Number sum.js && touch ~/seen; test -e ~/seen";
    const { body, draft } = await pullFor({ config: { checks: [flaky] } });
    expect(body).toMatch(/Not proven[\s\S]*is flaky/);
    expect(draft).toBe(true);
  });

  test("a failed install and a check that times out are named", async () => {
    const config = { install: ["false"], checks: ["sleep 60"], limits: { command_minutes: 0.02 } };
    const { body, draft } = await pullFor({ config });
    expect(body).toMatch(/ended at a limit[\s\S]*could not be installed/);
    expect(draft).toBe(true);
  });
});

describe.skipIf(!parts.bwrap)("installs", () => {
  test("are reused by the next job until the lockfile changes, and no job spoils them", async () => {
    const plan =
      'answer({ steps: read("node_modules/stamp").includes("spoilt") ? [] : ["x"], files: [], description: "" })';
    const implement =
      'write("node_modules/stamp", "spoilt"); answer({ summary: "", blocked: read("package-lock.json") + sh("cat ~/stamp") })';
    const config = { install: ["mkdir node_modules; date +%s%N | tee node_modules/stamp > ~/stamp"] };
    const { site, repo, runTask } = await forgeScene({
      steps: { plan, implement },
      files: { "package-lock.json": "{}" },
      config,
    });
    const [first, second] = [await runTask(), await runTask()];
    expect(first).toMatchObject({ outcome: "blocked", reason: expect.stringMatching(/^\{\}\d+/) });
    expect(second.reason).toBe(first.reason);
    await site.owner.push(repo, "main", { "package-lock.json": "{ }" });
    expect((await runTask()).reason.replace(/\D/g, "")).not.toBe(first.reason.replace(/\D/g, ""));
  });
});

describe.skipIf(!parts.bwrap)("a task that edits workflows", () => {
  test("runs only where the owner has allowed that", async () => {
    const workflow =
      "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v2\n";
    const implement =
      'write(".github/workflows/ci.yml", read(".github/workflows/ci.yml").replace("v2", "v4")); answer({ summary: "Update checkout" })';
    const { site, repo, runTask, configure } = await forgeScene({
      steps: { implement },
      files: { ".github/workflows/ci.yml": workflow },
    });
    site.state.users.get("octocat").scopes.push("workflow");
    expect(await runTask("ci-fixes")).toMatchObject({
      decision: "skip",
      reason: expect.stringContaining("allow_workflow_changes"),
    });
    configure({ per_repo: { [repo]: { allow_workflow_changes: true } } });
    expect(await runTask("ci-fixes")).toMatchObject({ outcome: "pr" });
  });
});

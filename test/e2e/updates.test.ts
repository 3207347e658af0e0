import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { git } from "../support/git.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { localScene } from "../support/site.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

/** A loopback npm registry in which every package has these versions, and exports its own. */
async function startRegistry(versions) {
  const server = createServer((request, response) => {
    const [, name, version] = request.url.replace(/\.tgz$/, "").split("/");
    if (version) {
      const dir = tempDir();
      writeFiles(dir, {
        "package/package.json": JSON.stringify({ name, version }),
        "package/index.js": `module.exports = "${version}"`,
      });
      response.end(execFileSync("tar", ["-cz", "-C", dir, "package"]));
      return;
    }
    const entries = versions.map((one) => [
      one,
      { name, version: one, dist: { tarball: `${url}/${name}/${one}.tgz` } },
    ]);
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ name, "dist-tags": { latest: versions.at(-1) }, versions: Object.fromEntries(entries) }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return url;
}

test("npm lists the updates and writes the lockfile, and the checks run on the new versions", async () => {
  const dependencies = { pinned: "1.0.0", ranged: "^1.0.0", spared: "^1.0.0" };
  const locked = Object.keys(dependencies).map((name) => [`node_modules/${name}`, { version: "1.0.0" }]);
  const edit = (version) => `if (!prompt.includes("ranged 1.0.0 -> 1.1.0")) throw 1;
    write("package.json", read("package.json").replace('"1.0.0"', '"${version}"')); write("package-lock.json", "typed");
    answer({ files_modified: [], summary: "Update two packages", update: ["ranged", "--registry=elsewhere"] })`;
  const { runTask, repo, bot } = localScene({
    files: {
      "package.json": JSON.stringify({ name: "app", dependencies }, null, 2),
      "package-lock.json": JSON.stringify({
        lockfileVersion: 3,
        packages: { "": { dependencies }, ...Object.fromEntries(locked) },
      }),
    },
    env: { npm_config_registry: await startRegistry(["1.0.0", "1.1.0"]) },
    config: {
      install: null,
      checks: [`node -p 'require("pinned") + require("ranged") + require("spared")'`],
      max_review_iterations: 1,
    },
    steps: { implement: edit("2.0.0") },
  });
  expect(await runTask("dependency-updates")).toMatchObject({
    outcome: "refused",
    reason: expect.stringContaining("not listed"),
  });

  scriptedProvider(bot.dir, { implement: edit("1.1.0") });
  const job = await runTask("dependency-updates");
  expect(job.outcome, job.reason).toBe("branch");
  const { packages } = JSON.parse(git(repo, "show", `${job.branch}:package-lock.json`));
  expect(Object.keys(dependencies).map((name) => packages[`node_modules/${name}`].version)).toEqual([
    "1.1.0",
    "1.1.0",
    "1.0.0",
  ]);
  const checks = bot
    .store()
    .journal.of(job.id)
    .find(({ event }) => event.key === "checks#1" && event.result);
  expect(checks.event.result[0].tail).toContain("1.1.01.1.01.0.0");
}, 120_000);

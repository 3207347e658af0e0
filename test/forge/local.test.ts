import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createLocalForge } from "../../src/forge/local.ts";
import type { Repo } from "../../src/model/repo.ts";
import { fitBody } from "../../src/outbound/markdown.ts";
import type { Git } from "../../src/workspace/git.ts";

test("a local report that is sent again is written once, and another job's is kept beside it", async () => {
  const reports = mkdtempSync(join(tmpdir(), "reports-"));
  onTestFinished(() => rmSync(reports, { recursive: true }));
  // Reports need no git.
  const forge = createLocalForge(reports, {} as Git);
  const repo = { name: "me/app", local: false, cloneUrl: "http://127.0.0.1/me/app.git" } as Repo;
  const send = (job: string) =>
    forge.ensureIssue(repo, { title: "Found", body: fitBody("Text", { task: "scan", job }) });

  const first = await send("one");
  expect((await send("one")).url).toBe(first.url);
  expect((await send("two")).url).not.toBe(first.url);
  expect(readdirSync(reports)).toHaveLength(2);
});

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { NightshiftError } from "../../model/errors.ts";
import type { JobSpec } from "../../model/job.ts";
import { sizeLimits } from "../../pipeline/steps/execute.ts";
import { localDateTime } from "../../report/calendar.ts";
import { ofKind, recordedIn } from "../../report/gate/events.ts";
import { type Page, present, section, table } from "../../report/page/blocks.ts";
import { pageAsHtml } from "../../report/page/html.ts";
import { jobPage } from "../../report/page/job.ts";
import { pageAsMarkdown } from "../../report/page/markdown.ts";
import { tellStory } from "../../report/story.ts";
import { checkRecord } from "../../store/verify.ts";
import { EXPORT_FOLDER } from "./own-checkout.ts";
import type { Flight } from "./recorder.ts";
import { explainGoalpost } from "./views.ts";

const TAIL_LENGTH = 2000;

/** Keeps the report as a page under reports/, and gives it as Markdown. */
export async function writeReport(flight: Flight): Promise<{ markdown: string; file: string }> {
  const page = await flightPage(flight);
  const file = join(flight.home.reports, `${flight.id}.html`);
  mkdirSync(flight.home.reports, { recursive: true });
  writeFileSync(file, pageAsHtml(page));
  return { markdown: pageAsMarkdown(page).trimEnd(), file };
}

/** Writes the record into the checkout, and gives the folder. */
export async function exportFlight(flight: Flight): Promise<string> {
  const { id, store, checkout } = flight;
  const [fault] = (await checkRecord(store, [id])).faults;
  if (fault) {
    const remedy = "Nothing was exported. Start again with `flight init --new`.";
    throw new NightshiftError({
      code: "tampered",
      reach: "job",
      cause: `The record cannot be trusted: ${fault}`,
      remedy,
    });
  }
  const [{ contract, goalposts, green, tree }, page] = [await flight.gate(), await flightPage(flight)];
  const events = recordedIn(flight.entries());
  const folder = join(checkout.root, EXPORT_FOLDER, id);
  mkdirSync(join(folder, "evidence"), { recursive: true });
  for (const { receipt } of ofKind(events, "receipt"))
    copyFileSync(
      join(store.evidence.dir, receipt.output.file),
      join(folder, "evidence", basename(receipt.output.file)),
    );
  const files = {
    "contract.json": `${JSON.stringify({ id, ...contract, goalposts, green, tree }, null, 2)}\n`,
    "events.jsonl": events.map(({ isStep: _, ...event }) => `${JSON.stringify(event)}\n`).join(""),
    "report.md": pageAsMarkdown(page),
    "report.html": pageAsHtml(page),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** The page of a job, told as if the flight were one. */
async function flightPage(flight: Flight): Promise<Page> {
  const { id, store, checkout, outbound } = flight;
  const [gate, { damaged }] = [await flight.gate(), await checkRecord(store, [id])];
  const entries = flight.entries();
  const events = recordedIn(entries);
  const [name, at] = [basename(checkout.root), entries[0]?.at ?? 0];
  const repo = { name, local: true, defaultBranch: "HEAD", cloneUrl: name, isPrivate: true };
  const spec: JobSpec = { source: "flight", repo, task: "flight", maxTokens: 0, assumedTokens: 0, input: null };
  const story = tellStory([{ seq: 0, at, job: id, event: { type: "job-started", spec } }, ...entries], { now: at });
  if (!story) throw new Error("A journal with a start has a story");

  const diff = await flight.diff(gate.tree);
  const diffFile = store.evidence.pathFor(id, "change.diff");
  writeFileSync(diffFile, await outbound.scrub(diff.slice(0, sizeLimits(flight.config).storedBytes)));
  const tailOf = (file: string): string =>
    damaged.includes(file)
      ? "[the stored output is missing or was changed]"
      : readFileSync(join(store.evidence.dir, file), "utf8").slice(-TAIL_LENGTH);
  const page = jobPage(
    {
      ...story,
      job: { ...story.job, outcome: gate.green ? "report" : "partial" },
      ...{ proven: gate.proven, notProven: gate.notProven, nearMisses: gate.nearMisses },
      gate: {
        ...gate,
        stop: gate.green ? undefined : gate.stop,
        goalposts: gate.goalposts.map((moved) => ({ ...moved, change: explainGoalpost(moved) })),
      },
      diff: diff ? await store.evidence.seal(diffFile) : undefined,
      timeline: story.timeline.filter(({ what }) => what !== "tree" && what !== "contract"),
      receipts: ofKind(events, "receipt").map(({ receipt, at: ended }) => ({
        ...receipt,
        step: localDateTime(ended),
        tail: tailOf(receipt.output.file),
      })),
    },
    store.evidence.dir,
  );
  const hashes = events.flatMap((event) => {
    const files = event.kind === "work" ? event.attached : event.kind === "receipt" && event.target && [event.target];
    return (files || []).map(({ path, sha256 }) => [localDateTime(event.at), path, sha256.slice(0, 12)]);
  });
  return {
    ...page,
    subject: `${name} · flight ${id} · ${localDateTime(at)}`,
    blocks: present(...page.blocks, section("Attached files", [table(["When", "File", "SHA-256"], hashes)])),
  };
}

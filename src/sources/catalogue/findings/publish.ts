import type { Task } from "../../../config/task-schema.ts";
import { describeError, reachOf } from "../../../model/errors.ts";
import type { Ending } from "../../../model/job.ts";
import { count } from "../../../model/words.ts";
import { fitBody, fitTitle } from "../../../outbound/markdown.ts";
import { type Compose, publishReport } from "../../../pipeline/publish/report.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { waitForRoom } from "../attention/room.ts";
import type { Finding } from "./claim.ts";
import type { CheckedDocument } from "./document.ts";
import { createFinder, type Finder } from "./finder.ts";
import { type Known, type Said, saidIn } from "./known.ts";
import { type Sheet, tickedOff, toEntry, writeEntry, writeSheet } from "./sheet.ts";

/** Below the forge's limit, because an entry that was cut off would read as one that the owner deleted. */
const LONGEST_BODY = 55_000;

/** What a run has to say. Each finding and the document have passed their checks. */
export interface News {
  findings: Finding[];
  /** Ids of open findings that no longer hold, though their quote is still there. */
  fixed: string[];
  document?: CheckedDocument & { sensitive: boolean };
}

export function titleOf(task: Task): string {
  return `nightshift: ${task.name}`;
}

/** Brings the task's issue and its local report up to date. With `local`, all that is new goes into the report. */
export function* publishNews(task: Task, news: News, { known, local }: { known: Known; local: boolean }): Recipe {
  const endings: Ending[] = [];
  for (const [isLocal, said] of [[true, known.here] as const, [false, known.onForge] as const]) {
    const belongs = ({ sensitive }: { sensitive?: boolean }): boolean => (local || sensitive === true) === isLocal;
    const findings = news.findings.filter(belongs);
    const document = news.document && belongs(news.document) ? news.document : undefined;
    if (findings.length === 0 && !document && !said.live?.open.length) continue;
    const compose = composer(task, { findings, document, fixed: news.fixed }, isLocal);
    endings.unshift(yield* publishReport(compose, { local: isLocal }));
  }
  const sensitive = news.findings.filter((finding) => finding.sensitive);
  const advisories = sensitive.length > 0 ? yield* fileAdvisories(sensitive) : [];
  const [ending, report] = endings.filter(({ outcome }) => outcome !== "no-findings");
  if (!ending) return endings[0] ?? { outcome: "no-findings" };
  const notes = [ending.reason, report?.url && `What is sensitive is in ${report.url}`, ...advisories];
  return { ...ending, reason: notes.filter(Boolean).join(" ") || undefined };
}

function composer(task: Task, news: News, local: boolean): Compose {
  return async (context, offers) => {
    const said = saidIn(offers, task.id);
    const { sheet, isChanged } = await revise(said, news, await createFinder(context));
    if (!isChanged) {
      const still = said.live && ` ${count(sheet.open.length, "finding is", "findings are")} open: ${said.live.url}`;
      return { outcome: "no-findings", reason: `Nothing new to say.${still ?? ""}` };
    }
    const held = local ? undefined : await waitForRoom(context, "issue", offers);
    const findings = [...sheet.open.map(({ id }) => id), ...said.barred, ...(news.document?.cited ?? [])];
    const state = sheet.open.length === 0 && !sheet.document ? "closed" : undefined;
    return held ?? { title: titleOf(task), body: writeSheet(sheet), findings: [...new Set(findings)], state };
  };
}

async function revise(said: Said, news: News, finder: Finder): Promise<{ sheet: Sheet; isChanged: boolean }> {
  const { live = { document: "", open: [], fixed: [] }, barred } = said;
  const sheet: Sheet = { document: live.document, open: [], fixed: [...live.fixed] };
  for (const entry of live.open) {
    const now = news.fixed.includes(entry.id) ? undefined : await finder.follow(entry);
    if (now) sheet.open.push({ ...entry, file: now.file, line: now.line, url: now.url });
    else sheet.fixed.unshift(tickedOff(entry));
  }
  let isChanged = sheet.open.length < live.open.length;
  const adopt = (change: Partial<Sheet>): void => {
    if (writeSheet({ ...sheet, ...change }).length > LONGEST_BODY) return;
    Object.assign(sheet, change);
    isChanged = true;
  };

  if (news.document && isWanted(news.document, said)) adopt({ document: news.document.markdown });
  for (const finding of news.findings) {
    if (barred.includes(finding.id) || sheet.open.some(({ id }) => id === finding.id)) continue;
    const fixed = sheet.fixed.filter((line) => !line.includes(`\`${finding.id}\``));
    adopt({ open: [...sheet.open, toEntry(finding)], fixed });
  }
  return { sheet, isChanged };
}

/** A live document gives way to one that reads differently. A closed one is not followed by one on the same lines. */
function isWanted({ markdown, cited }: CheckedDocument, { live, barred }: Said): boolean {
  const words = (text: string): string => text.replace(/:\d+`(\]\(\S+\))?|\s/g, "");
  if (live?.document) return words(live.document) !== words(markdown);
  return cited.filter((id) => barred.includes(id)).length <= cited.length / 2;
}

/** Gives a sentence for each. The local report has them already, so a forge that will not take one loses nothing. */
function fileAdvisories(findings: readonly Finding[]): Recipe<string[]> {
  return perform({
    name: "advisories",
    async perform(context) {
      const { job, settings, outbound } = context;
      if (!settings.security_advisories || job.repo.local) return [];
      const forge = await context.hostedForge();
      const notes: string[] = [];
      for (const entry of findings.map(toEntry)) {
        // Marked with the finding in place of the job, so that no later job files it again.
        const description = fitBody(await outbound.scrub(writeEntry(entry)), { task: job.task, job: entry.id });
        const placed = await forge
          .ensureAdvisory(job.repo, { summary: fitTitle(entry.title), description, severity: entry.severity })
          .catch((error) => {
            if (reachOf(error) !== "job") throw error;
            return { unavailable: describeError(error) };
          });
        if ("unavailable" in placed) return [...notes, `No advisory was filed. ${placed.unavailable}`];
        notes.push(`Private advisory: ${placed.url}`);
      }
      return notes;
    },
  });
}

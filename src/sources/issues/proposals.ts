import { createHash } from "node:crypto";
import type { Item } from "../../forge/forge.ts";
import { codeBlock, codeSpan, fitBody, fitTitle, inert, inertLine } from "../../outbound/markdown.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { perform, type Recipe, type StepContext } from "../../pipeline/step.ts";
import { likeness } from "../../report/gate/likeness.ts";
import type { Defect } from "./answers.ts";
import { SIGNATURE } from "./comments.ts";
import { AGENT_LABEL, statusLabel, typeOf } from "./labels.ts";
import { keepLocally } from "./local-report.ts";
import type { Scene } from "./scene.ts";
import { PROPOSAL_TASK } from "./trust.ts";

const MAX_PER_TURN = 3;
const ALIKE = 0.6;

/** Files the defects that an answer names, and gives the sentence for the next comment. */
export function* propose(scene: Scene, defects: readonly Defect[]): Recipe<string> {
  if (defects.length === 0) return "";
  const filed = yield* perform({ name: "propose", perform: (context) => file(context, scene, defects) });
  return filed.length > 0 ? `Met on the way, and filed: ${filed.map((number) => `#${number}`).join(", ")}.` : "";
}

/** The defects in some answers. All that a sensitive answer names is sensitive. */
export function defectsIn(...answers: ({ defects?: Defect[]; sensitive?: boolean } | undefined)[]): Defect[] {
  return answers.flatMap((answer) =>
    (answer?.defects ?? []).map((defect) => ({ ...defect, sensitive: defect.sensitive || answer?.sensitive })),
  );
}

async function file(context: StepContext, scene: Scene, defects: readonly Defect[]): Promise<number[]> {
  const { job } = context;
  const [forge, workspace] = await Promise.all([context.hostedForge(), context.workspace()]);
  const base = await workspace.snapshot(workspace.position().base);
  const [offers, open, labels] = await Promise.all([
    forge.listOffers(job.repo),
    forge.listOpenIssues(job.repo),
    forge.listLabels(job.repo),
  ]);
  // Closed ones count too: what the owner turned down must not come back.
  const known: Item[] = [...open, ...offers.filter(({ kind }) => kind === "issue")];
  const turn = `${scene.next}-`;
  const filed = offers
    .filter(({ marker }) => marker.task === PROPOSAL_TASK && marker.job === job.id && marker.step?.startsWith(turn))
    .map(({ number }) => number)
    .reverse();

  for (const defect of defects) {
    const quote = squeezed(defect.quote);
    if (!quote || !defect.title.trim() || !squeezed((await base.read(defect.file)) ?? "").includes(quote)) continue;
    const fingerprint = createHash("sha256").update(`${defect.file}\0${quote}`).digest("hex").slice(0, 16);
    const title = fitTitle(inertLine(defect.title));
    const body = paragraphs(inert(defect.description), `In ${codeSpan(defect.file)}:`, codeBlock(defect.quote));
    if (defect.sensitive || scene.plan?.sensitive) {
      await keepLocally(context, { name: fingerprint, title, body });
      continue;
    }
    if (filed.length >= MAX_PER_TURN || known.some((issue) => repeats(issue, defect, fingerprint))) continue;
    const type = defect.type ?? "bug";
    const text = paragraphs(
      `${SIGNATURE} · **proposal**`,
      body,
      `Met while working on #${scene.number}. To start it, comment or remove the \`${statusLabel("proposed")}\` label.`,
    );
    const issue = await forge.ensureIssue(job.repo, {
      title,
      body: fitBody(text, { task: PROPOSAL_TASK, job: job.id, step: turn + fingerprint, findings: [fingerprint] }),
      labels: [statusLabel("proposed"), labels.find(({ name }) => typeOf(name) === type)?.name ?? type, AGENT_LABEL],
    });
    known.push(issue);
    filed.push(issue.number);
  }
  return filed;
}

function repeats({ title, body }: Item, defect: Defect, fingerprint: string): boolean {
  return (
    body.includes(fingerprint) ||
    (body.includes(defect.file) && squeezed(body).includes(squeezed(defect.quote))) ||
    likeness(title.toLowerCase(), defect.title.toLowerCase()) >= ALIKE
  );
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

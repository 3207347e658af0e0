import { codeSpan, inert, inertLine } from "../../outbound/markdown.ts";
import { describeRun, type OwnProof } from "../../pipeline/describe.ts";
import { scriptsCalledBy } from "../../pipeline/projects/pin.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import type { Delivery } from "../../pipeline/publish/deliver.ts";
import type { Run } from "../../pipeline/steps/execute.ts";
import type { Verdict } from "../../pipeline/steps/gate.ts";
import type { Changes, Course } from "./course.ts";
import { type Terms, titleOf } from "./terms.ts";

export const RISK_FLAGS: Readonly<Record<Terms["risk"], string | undefined>> = {
  safe: undefined,
  review: "NEEDS REVIEW",
  risky: "RISKY",
};

/** A green gate, with its receipts and the plan's own changes. */
export interface Passed {
  verdict: Verdict;
  runs: Run[];
  own: Changes;
}

function section(heading: string, items: readonly string[]): string | false {
  return items.length > 0 && `## ${heading}\n\n${items.map((item) => `- ${item}`).join("\n")}`;
}

/** What the phases and any repair say that they did. */
export function wordsOf({ checkpoints, repair }: Course): string {
  return [...new Set([...checkpoints.map(({ summary }) => summary), repair].filter(Boolean))].join("\n\n");
}

export function describeWork(course: Course, id: string): Pick<Delivery, "message" | "summary" | "footer"> {
  const { terms, parents, lifted } = course.input;
  const flag = RISK_FLAGS[terms.risk];
  return {
    message: paragraphs(inertLine(terms.title), inert(wordsOf(course))),
    summary: paragraphs(
      flag && `> [!WARNING]\n> **${flag}.** The plan's risk is \`${terms.risk}\`. Read the diff before you merge.`,
      inert(terms.what),
      terms.why && inert(terms.why),
      section("Phases", [
        ...course.checkpoints.map(({ phase, summary }) =>
          inertLine(phase.run ? summary : `${titleOf(phase)}: ${summary}`),
        ),
        ...(course.repair ? [inertLine(`Then mended: ${course.repair}`)] : []),
      ]),
      section(
        "Builds on",
        parents.map(({ id, title, risk }) =>
          [`${codeSpan(id)}:`, RISK_FLAGS[risk] && `**${RISK_FLAGS[risk]}**`, inertLine(title)]
            .filter(Boolean)
            .join(" "),
        ),
      ),
      lifted.length > 0 && `Lifted rules: ${lifted.map(codeSpan).join(", ")}.`,
    ),
    footer: `<sub>Made by Nightshift for the approved plan \`${id}\`.</sub>`,
  };
}

export function describeGate({ verdict, runs, own }: Passed): OwnProof {
  const edited = scriptsCalledBy(runs.map(({ name }) => name)).filter((path) => own.altered.includes(path));
  return {
    shown: paragraphs(
      section(
        "Done-criteria",
        runs.map((run) => `${codeSpan(run.name)}: ${describeRun(run)} on tree \`${run.tree.slice(0, 12)}\``),
      ),
      section(
        "Moved goalposts",
        verdict.goalposts.map(({ change }) => inertLine(change)),
      ),
      section(
        "Drift",
        verdict.drift.map(({ message }) => inertLine(message)),
      ),
    ),
    notProven: [
      ...edited.map(
        (path) => `That ${codeSpan(path)} still checks the same: a criterion runs it, and the change edits it.`,
      ),
      ...verdict.notProven.map((line) => `${inertLine(line)}.`),
    ],
  };
}

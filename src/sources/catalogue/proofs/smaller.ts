import { codeSpan, tableCell } from "../../../outbound/markdown.ts";
import type { Vetted } from "../../../pipeline/develop.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { unproven, type Verdict } from "./verdict.ts";

/** Every changed file must still be there, and be smaller. Removing or emptying one saves nothing. */
export function* proveSmaller({ inspection }: Vetted): Recipe<Verdict> {
  if (inspection.fileCount > inspection.files.length) return unproven("The change has too many files to review.");
  const files = yield* perform({
    name: "sizes",
    async perform(context) {
      const workspace = await context.workspace();
      const { base, head } = workspace.position();
      const [before, after] = await Promise.all([base, head].map(async (at) => (await workspace.snapshot(at)).sizes()));
      return inspection.files.map(({ path }) => ({
        path,
        before: before?.get(path) ?? 0,
        after: after?.get(path) ?? 0,
      }));
    },
  });
  const fault = files.find(({ before, after }) => after === 0 || after >= before);
  if (fault) {
    const reason = `${fault.path} was not shrunk: it went from ${bytes(fault.before)} to ${bytes(fault.after)} bytes.`;
    return unproven(reason, "Put it back as it was.");
  }
  const saved = files.reduce((sum, { before, after }) => sum + before - after, 0);
  const rows = files.map(
    ({ path, before, after }) => `| ${tableCell(codeSpan(path))} | ${bytes(before)} | ${bytes(after)} |`,
  );
  return {
    shown: paragraphs(
      `### ${bytes(saved)} bytes saved`,
      ["| File | Bytes before | Bytes after |", "| --- | --- | --- |", ...rows].join("\n"),
    ),
  };
}

function bytes(amount: number): string {
  return amount.toLocaleString("en-US");
}

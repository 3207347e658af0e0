import { expect, test } from "vitest";
import { paragraphs } from "../../../src/pipeline/prompts.ts";
import { carryOver } from "../../../src/sources/upkeep/description.ts";

const PROOF = "### The test fails before the fix\n\n```\n## Not proven\n```";
const FOOTER = "## Also found, and not fixed here\n\n- **low**: Empty list\n\n<sub>Made by Nightshift.</sub>";
const bodyOf = ({ summary, shown = "", footer }) =>
  paragraphs(
    ...[summary, "## Changed files", "- a.js", "## Receipts", "| old |", shown, "## Not proven", "- Lint", footer],
    '<!-- nightshift:{"task":"a"} -->',
  );

test("an update keeps the task's proof and findings, and says once that the proof is old", () => {
  const kept = carryOver(bodyOf({ summary: "Mend it", shown: PROOF, footer: FOOTER }).replaceAll("\n", "\r\n"));
  expect(kept).toEqual({
    summary: "Mend it",
    shown: `${PROOF}\n\n*This was shown for an earlier version of the change, and has not been repeated.*`,
    footer: `${FOOTER}\n\n<sub>Updated since. The receipts are those of the latest version.</sub>`,
  });
  expect(carryOver(bodyOf(kept))).toEqual(kept);
});

test("it makes up no proof, and takes a description that the owner rewrote for the summary", () => {
  expect(carryOver(bodyOf({ summary: "> **Unproven.** A draft.\n\nMend it", footer: "" }))).toMatchObject({
    summary: "Mend it",
    shown: "",
  });
  expect(carryOver('My words\n\n<!-- nightshift:{"task":"a"} -->').summary).toBe("My words");
});

import { styleText } from "node:util";
import { count } from "../../model/words.ts";
import { stripControls } from "../../outbound/controls.ts";
import type { Diagnosis } from "../../setup/doctor/check.ts";
import { examine, isHealthy } from "../../setup/doctor/index.ts";
import type { DefineCommand } from "../command.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

export const doctorCommand: DefineCommand = (command, terminal) => {
  command.option("--json", "print JSON").action(async (options: { json?: boolean }) => {
    const checks = await examine(terminal.env);
    if (!isHealthy(checks)) terminal.fail();
    if (options.json) return terminal.printJson({ ok: isHealthy(checks), checks });
    const failed = checks.filter(({ status }) => status === "fail").length;
    terminal.print(describeDiagnoses(checks, terminal.colour));
    terminal.print(
      `\n${failed ? `${count(failed, "check")} failed` : "No check failed"} in the scheduler's environment.`,
    );
  });
};

export function describeDiagnoses(diagnoses: readonly Diagnosis[], colour: boolean): string {
  return diagnoses
    .map(({ name, status, detail, remedy }) => {
      const mark = status.toUpperCase().padEnd(4);
      const text = stripControls([`${name}: ${detail}`, remedy].filter(Boolean).join("\n"));
      return `${colour ? styleText(COLOURS[status], mark) : mark}  ${text.replaceAll("\n", "\n      ")}`;
    })
    .join("\n");
}

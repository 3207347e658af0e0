import { styleText } from "node:util";
import { usageError } from "../../model/errors.ts";
import { count } from "../../model/words.ts";
import { stripControls } from "../../outbound/controls.ts";
import type { Diagnosis } from "../../setup/doctor/check.ts";
import { examine, isHealthy } from "../../setup/doctor/index.ts";
import type { DefineCommand } from "../command.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

export const doctorCommand: DefineCommand = (command, terminal) => {
  command.option("--json", "print JSON").action(async (options: { json?: boolean }) => {
    const checks = await examine(terminal.env);
    if (options.json) terminal.printJson({ ok: isHealthy(checks), checks });
    else terminal.print(describeDiagnoses(checks, terminal.colour));
    const failed = checks.filter(({ status }) => status === "fail");
    if (failed[0]?.name === "config") throw usageError("Nothing else can be checked until the config is read", "");
    if (failed.length > 0) terminal.fail();
    const verdict = failed.length > 0 ? count(failed.length, "check") : "No check";
    if (!options.json) terminal.print(`\n${verdict} failed in the scheduler's environment.`);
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

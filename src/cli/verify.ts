import { findHome } from "../config/home.ts";
import { count } from "../model/words.ts";
import { openStore } from "../store/store.ts";
import { verifyStore } from "../store/verify.ts";
import type { DefineCommand } from "./command.ts";

export const verifyCommand: DefineCommand = (command, terminal) => {
  command.option("--json", "print JSON").action(async (options: { json?: boolean }) => {
    const { entries, files, faults } = await verifyStore(openStore(findHome(terminal.env), Date.now));
    if (faults.length > 0) terminal.fail();
    if (options.json) terminal.printJson({ ok: faults.length === 0, entries, files, faults });
    else if (faults.length > 0) terminal.print(faults.map((fault) => `CHANGED: ${fault}`).join("\n"));
    else
      terminal.print(
        `OK: ${count(entries, "journal entry", "journal entries")} and ${count(files, "evidence file")} are unchanged.`,
      );
  });
};

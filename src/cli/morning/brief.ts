import { Option } from "commander";
import { findHome } from "../../config/home.ts";
import { usageError } from "../../model/errors.ts";
import { briefAsJson, briefAsMarkdown, briefAsText } from "../../report/brief/formats.ts";
import { type Brief, gatherBrief } from "../../report/brief/gather.ts";
import { openStore } from "../../store/store.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { parseSince, SINCE_HELP } from "./since.ts";

const FORMATS = ["text", "markdown", "json", "atom"] as const;

interface Options {
  since: string;
  format: (typeof FORMATS)[number];
  send?: boolean;
}

export const briefCommand: DefineCommand = (command, terminal) => {
  command
    .option("--since <when>", SINCE_HELP, "24h")
    .addOption(new Option("--format <format>", "what to print").choices(FORMATS).default("text"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .addOption(new Option("--send", "send it to each of notify.to now, to try them").conflicts(["format", "json"]))
    .action(async ({ since, format, send }: Options) => {
      const now = Date.now();
      const period = { since: parseSince(since, now), until: now };
      // The config is left unread, which is quicker, and lets a broken one be no obstacle.
      const home = findHome(terminal.env);
      const brief = gatherBrief(openStore(home, Date.now), period);
      if (send) await sendNow(brief, terminal);
      else if (format === "json") terminal.printJson(briefAsJson(brief));
      else if (format === "markdown") terminal.print(briefAsMarkdown(brief));
      else if (format === "text") terminal.print(briefAsText(brief));
      else terminal.print((await import("../../report/feed/atom.ts")).atomFeed(brief, brief, home.dir));
    });
};

async function sendNow(brief: Brief, terminal: Terminal): Promise<void> {
  const [{ openContext }, { createOutbound }, { briefMessage }, { send }] = await Promise.all([
    import("../../shift/context.ts"),
    import("../../outbound/filter.ts"),
    import("../../report/notify/notify.ts"),
    import("../../report/notify/send.ts"),
  ]);
  const { home, config, env, secrets } = openContext(terminal.env);
  if (config.notify.to.length === 0)
    throw usageError("There is nowhere to send it", `List a service under \`notify.to\` in ${home.config}.`);
  for (const destination of config.notify.to) {
    const fault = await send(destination, briefMessage("brief", brief), { env, outbound: createOutbound(secrets) });
    if (!fault) terminal.print(`Sent to ${destination.kind}.`);
    else {
      terminal.warn(`nightshift: Could not send to ${destination.kind}: ${fault.cause}.`);
      terminal.fail();
    }
  }
}

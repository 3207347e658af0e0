import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { z } from "zod";
import type { Env } from "../../config/home.ts";
import { NightshiftError } from "../../model/errors.ts";
import { SECOND } from "../../model/time.ts";
import { runOnHost } from "../../sandbox/host.ts";
import { fromJson, oneLine, QuotaFault } from "../fault.ts";

/** What a CLI needs to find the user's login and reach its vendor. No key or token is among them. */
const PASSED_ON =
  /^(PATH|HOME|USER|LOGNAME|TMPDIR|LANG|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy)$/;
const LIMITS = { totalMs: 45 * SECOND, memoryBytes: 2 * 1024 ** 3, storedBytes: 0 };

interface Question {
  argv: readonly string[];
  /** Written to stdin, one JSON line each. */
  messages: readonly object[];
  /** Picks the answer out of the lines on stdout. */
  answer: z.ZodType;
  /** It would quit at the end of stdin without answering, so it is ended once it has. Others leave by themselves. */
  isServer?: boolean;
  /** Further variables that this CLI may have. */
  variables: readonly string[];
  env: Env;
}

/** Asks the user's own CLI, on the host and in an empty folder, so that we never touch its login. */
export async function askOwnCli({ argv, messages, answer, isServer, variables, env }: Question): Promise<unknown> {
  const passed = Object.entries(env).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && (PASSED_ON.test(entry[0]) || variables.includes(entry[0])),
  );
  const cwd = await mkdtemp(join(tmpdir(), "nightshift-quota-"));
  let reply: unknown;
  const { end, exitCode, tail } = await runOnHost({
    argv,
    cwd,
    env: Object.fromEntries(passed),
    stdin: messages.map((message) => `${JSON.stringify(message)}\n`).join(""),
    keepStdinOpen: isServer,
    limits: LIMITS,
    onLine(line) {
      reply ??= answer.safeParse(fromJson(line)).data;
      return isServer && reply !== undefined ? "stop" : undefined;
    },
  })
    .catch((error: unknown) => {
      if (!(error instanceof NightshiftError) || error.code !== "missing-program") throw error;
      throw new QuotaFault("unreachable", error.message, { remedy: error.remedy });
    })
    .finally(() => rm(cwd, { recursive: true, force: true }));
  if (reply !== undefined) return reply;

  const program = basename(argv[0] ?? "");
  if (end === "aborted") throw new QuotaFault("unreachable", `${program} was interrupted before it reported usage`);
  if (end !== "exited") throw new QuotaFault("unreachable", `${program} did not report usage (${end})`, { waitMs: 0 });
  const lastWords = oneLine(tail.trim().split("\n").at(-1) ?? "");
  throw new QuotaFault("no-data", `${program} exited with code ${exitCode} before it reported usage (${lastWords})`, {
    remedy: `Check that \`${program}\` starts and is up to date.`,
  });
}

import { NightshiftError, usageError } from "../model/errors.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused, unlessRefused } from "./failures.ts";
import type { HostedForge } from "./forge.ts";
import type { Session } from "./session.ts";
import { at, type RawRepo, toRepo } from "./shapes.ts";

export function createRepos(session: Session, kind: ForgeKind): Pick<HostedForge, "listRepos" | "getRepo"> {
  const { api } = session;
  const missing = (what: string, remedy: string): NightshiftError => {
    const cause = `The forge at ${api.url.host} has no ${what} that this token can see`;
    return new NightshiftError({ code: "forge-not-found", reach: "job", cause, remedy });
  };
  return {
    async *listRepos(owner) {
      try {
        for await (const raw of kind.listRepos(session, owner)) yield toRepo(raw);
      } catch (error) {
        throw refused(error, 404) ? missing(`user or organisation ${owner}`, "Check `owners` in the config.") : error;
      }
    },

    async getRepo(name) {
      if (!/^\w[\w.-]*\/(?!\.\.?$)[\w.-]+$/.test(name))
        throw usageError(`${JSON.stringify(name)} is not a repo's name`, "Write it as OWNER/NAME.");
      const reply = await unlessRefused(api.poll<RawRepo>("GET /repos/{owner}/{repo}", at({ name })), 404);
      if (!reply) throw missing(`repo ${name}`, "Check the name, and give the token access if the repo is private.");
      return toRepo(reply.data);
    },
  };
}

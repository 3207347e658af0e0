import { NightshiftError } from "../model/errors.ts";
import { SECOND } from "../model/time.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused } from "./failures.ts";
import type { Trust } from "./forge.ts";
import type { Session } from "./session.ts";
import { at, sameName } from "./shapes.ts";

export function createTrust(session: Session, kind: ForgeKind): Trust {
  const ifLast =
    (wanted: string): Trust["findLabelling"] =>
    async (repo, number, label) => {
      const events = await kind.listEvents(session, { ...at(repo), number });
      const last = events.findLast((event) => event.label !== undefined && sameName(event.label, label));
      return last?.event === wanted ? { by: last.by, at: last.at } : undefined;
    };
  return {
    async mayWrite(repo, username) {
      const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
      try {
        const { data } = await session.api.poll<{ permission: string }>(route, { ...at(repo), username });
        return ["write", "admin", "owner"].includes(data.permission);
      } catch (error) {
        if (refused(error, 404)) return false;
        if (!refused(error, 403)) throw error;
      }
      const writers = await kind.listWriters?.(session, repo);
      if (writers) return writers.some((login) => sameName(login, username));
      const cause = `This token may not ask whether ${username} can write to ${repo.name}`;
      const remedy = "Give its account write access to the repo, or admin access if an organisation on Gitea owns it.";
      throw new NightshiftError({ code: "forge-refused", reach: "job", cause, remedy });
    },

    findLabelling: ifLast("labeled"),
    findUnlabelling: ifLast("unlabeled"),

    async findCloser(repo, number) {
      return (await kind.listEvents(session, { ...at(repo), number })).findLast(({ event }) => event === "closed")?.by;
    },

    async listEditsSince(repo, { number, updatedAt }, since) {
      const issue = { ...at(repo), number };
      const from = since - (since % SECOND);
      const [events, bodyEdits] = await Promise.all([
        kind.listEvents(session, issue),
        kind.listBodyEdits?.(session, issue),
      ]);
      const edits = [...events.filter(({ event }) => event === "renamed"), ...(bodyEdits ?? [])];
      const editors = new Set(edits.filter((edit) => edit.at >= from).map((edit) => edit.by));
      return { editors: [...editors], complete: bodyEdits !== undefined || updatedAt < from };
    },
  };
}

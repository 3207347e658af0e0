import type { Repo } from "../model/repo.ts";
import type { ForgeKind } from "./dialect.ts";
import { unlessRefused } from "./failures.ts";
import type { Label, Labels } from "./forge.ts";
import type { Session } from "./session.ts";
import { at, sameName } from "./shapes.ts";

const LABELS = "/repos/{owner}/{repo}/labels";
const ITEM = "/repos/{owner}/{repo}/issues/{number}";

interface RawLabel {
  id: number;
  name: string;
  color: string;
  description: string | null;
}

export function createLabels(session: Session, kind: ForgeKind): Labels {
  const { api } = session;
  return {
    async listLabels(repo) {
      const labels = await readLabels(session, kind, repo);
      return labels.map(({ name, color, description }) => ({ name, color, description: description ?? "" }));
    },

    async ensureLabels(repo, labels) {
      const known = await readLabels(session, kind, repo);
      for (const label of labels) if (!named(known, label.name)) await ensureLabel(session, kind, repo, label);
    },

    async changeLabels(repo, number, { add = [], remove = [] }) {
      const item = { ...at(repo), number };
      const present = (await api.poll<{ labels: RawLabel[] | null }>(`GET ${ITEM}`, item)).data.labels ?? [];
      const missing = add.filter((name) => !named(present, name));
      // Added first: after a crash in between, two status labels show where the work was, and none would not.
      if (missing.length > 0)
        await api.call(`POST ${ITEM}/labels`, { ...item, labels: await labelKeys(session, kind, repo, missing) });
      for (const label of present) {
        const isListed = (name: string): boolean => sameName(name, label.name);
        if (!remove.some(isListed) || add.some(isListed)) continue;
        await unlessRefused(api.call(`DELETE ${ITEM}/labels/{label}`, { ...item, label: label[kind.labelKey] }), 404);
      }
    },
  };
}

/** As GitHub does with names by itself: a new label is created, or dropped if the token may not create it. */
export async function labelKeys(
  session: Session,
  kind: ForgeKind,
  repo: Repo,
  names: string[],
): Promise<(string | number)[]> {
  if (kind.labelKey === "name") return names;
  const known = await readLabels(session, kind, repo);
  const ids: number[] = [];
  for (const name of names) {
    const plain = { name, color: "ededed", description: "" };
    const label = named(known, name) ?? (await unlessRefused(ensureLabel(session, kind, repo, plain), 403));
    if (label) ids.push(label.id);
  }
  return ids;
}

function named(labels: RawLabel[], name: string): RawLabel | undefined {
  return labels.find((label) => sameName(label.name, name));
}

async function readLabels({ list }: Session, kind: ForgeKind, repo: Repo): Promise<RawLabel[]> {
  const route = kind.inheritedLabelsRoute;
  const [own, inherited] = await Promise.all([
    list.all<RawLabel>(`GET ${LABELS}`, at(repo), { poll: true }),
    route ? unlessRefused(list.all<RawLabel>(route, { owner: at(repo).owner }), 403, 404) : [],
  ]);
  return [...own, ...(inherited ?? [])];
}

function ensureLabel(session: Session, kind: ForgeKind, repo: Repo, label: Label): Promise<RawLabel> {
  const find = async (): Promise<RawLabel | undefined> => named(await readLabels(session, kind, repo), label.name);
  const description = [...label.description].slice(0, 100).join("");
  return session.api.ensure(find, `POST ${LABELS}`, { ...at(repo), name: label.name, color: label.color, description });
}

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { readMarker } from "../model/marker.ts";
import type { Repo } from "../model/repo.ts";
import { repoSlug } from "../workspace/files.ts";
import { AUTHOR, type Git } from "../workspace/git.ts";
import type { Forge, Item, Offer } from "./forge.ts";

const BRANCH_FORMAT =
  "%(refname:lstrip=2) %(objectname) %(committerdate:unix) %(trailers:key=Nightshift-Task,valueonly,separator=%x2C)";

/**
 * Delivery without an account. A pull request is a `nightshift/...` branch in the repo, with its description in a
 * Markdown file; an issue is such a file alone.
 */
export function createLocalForge(reportsDir: string, hostGit: Git): Forge {
  const write = (file: string, title: string, body: string): void => {
    mkdirSync(reportsDir, { recursive: true });
    writeFileSync(`${file}.partial`, `# ${title}\n\n${body}\n`);
    renameSync(`${file}.partial`, file);
  };
  const create = (repo: Repo, kind: Item["kind"], title: string, body: string): Item => {
    const { task, job } = readMarker(body) ?? {};
    const stem = join(reportsDir, `${repoSlug(repo)}-${task}`.replace(/[^\w-]+/g, "-"));
    const own = kind === "pr" ? `.${job}.branch` : existsSync(`${stem}.md`) ? `.${job}` : "";
    const file = `${stem}${own}.md`;
    write(file, title, body);
    return readItem(repo, file);
  };
  const documentsOf = (repo: Repo): Offer[] =>
    (existsSync(reportsDir) ? readdirSync(reportsDir) : [])
      .filter((name) => name.startsWith(`${repoSlug(repo)}-`) && name.endsWith(".md"))
      .flatMap((name) => {
        const item = readItem(repo, join(reportsDir, name));
        const marker = readMarker(item.body);
        return marker ? [{ ...item, marker }] : [];
      });

  return {
    gitAuthorization: () => undefined,
    async listOffers(repo) {
      const documents = documentsOf(repo);
      const pulls = documents.filter(({ kind }) => kind === "pr");
      const branches = repo.local ? await branchOffers(repo, pulls, hostGit.with("-C", repo.name)) : [];
      return [...documents.filter(({ kind }) => kind === "issue"), ...branches].sort(
        (a, b) => b.createdAt - a.createdAt,
      );
    },
    ensurePullRequest: async (repo, { branch, title, body }) =>
      create(repo, "pr", title, `Branch: \`${branch}\`\n\n${body}`),
    async ensureIssue(repo, { title, body }) {
      const { task, job, step } = readMarker(body) ?? {};
      const made = documentsOf(repo).find(
        ({ kind, marker }) => kind === "issue" && marker.task === task && marker.job === job && marker.step === step,
      );
      return made ?? create(repo, "issue", title, body);
    },
    async updateItem(_, item, { title = item.title, body = item.body }) {
      write(fileURLToPath(item.url), title, body);
    },
  };
}

function readItem(repo: Repo, file: string): Item {
  const [, title = "", body = ""] = /^(?:# (.*)\n\n)?([\s\S]*)/.exec(readFileSync(file, "utf8")) ?? [];
  const at = Math.round(statSync(file).mtimeMs);
  const kind = file.endsWith(".branch.md") ? "pr" : "issue";
  return {
    repo: repo.name,
    kind,
    number: 0,
    url: pathToFileURL(file).href,
    title,
    body,
    state: "open",
    author: AUTHOR.name,
    labels: [],
    createdAt: at,
    updatedAt: at,
    closedAt: null,
  };
}

/** The repo decides: an unmerged branch is open, with or without its description, and a deleted one was turned down. */
async function branchOffers(repo: Repo, described: Offer[], git: Git): Promise<Offer[]> {
  const listing = await git.text([
    "for-each-ref",
    `--no-merged=${repo.defaultBranch}`,
    `--format=${BRANCH_FORMAT}`,
    "refs/heads/nightshift/",
  ]);
  const unmerged = [];
  for (const line of listing.split("\n").filter(Boolean)) {
    const [branch = "", head = "", seconds, task] = line.split(" ");
    // A branch whose patch was squashed or picked onto the default branch is merged too.
    if (!/^\+/m.test(await git.text(["cherry", repo.defaultBranch, head]))) continue;
    unmerged.push({
      branch,
      head,
      at: Number(seconds) * 1000,
      task: task || branch.replace(/^nightshift\/|-\d+$/g, ""),
    });
  }

  const open = unmerged.map(({ branch, head, at, task }): Offer => {
    const own = described
      .filter(({ body }) => body.startsWith(`Branch: \`${branch}\``))
      .sort((a, b) => b.createdAt - a.createdAt);
    const bare = { repo: repo.name, number: 0, url: branch, title: branch, body: "", author: AUTHOR.name, labels: [] };
    const times = { createdAt: at, updatedAt: at, closedAt: null };
    return (
      own.find(({ marker }) => marker.head === head) ?? {
        ...bare,
        ...times,
        kind: "pr",
        state: "open",
        marker: { task, job: "", head },
      }
    );
  });
  const settled = described
    .filter((offer) => !open.includes(offer))
    .map(async (offer): Promise<Offer> => {
      const missing = await git.text(["cherry", repo.defaultBranch, offer.marker.head ?? ""]).catch(() => "+");
      return { ...offer, state: /^\+/m.test(missing) ? "closed" : "merged", closedAt: offer.updatedAt };
    });
  return [...open, ...(await Promise.all(settled))];
}

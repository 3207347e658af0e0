import { closeSync, constants, existsSync, fstatSync, mkdirSync, openSync, readSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../config/home.ts";
import { isLocalName } from "../../config/repo-name.ts";
import type { Repo } from "../../model/repo.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import type { AgentOrder, StepContext } from "../../pipeline/step.ts";
import { createFiles } from "../../workspace/files.ts";
import { createGit } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import { createRemote } from "../../workspace/remote.ts";
import type { Terms } from "./terms.ts";

const NOTES = "notes.md";
const MAX_NOTES_BYTES = 16_000;

export function scratchpadDir(home: Home, plan: string): string {
  return join(home.dir, "scratchpads", plan);
}

/** The end of the notes. An agent wrote the folder, so a symlink or a pipe in their place counts as nothing. */
export function readScratchpad(home: Home, plan: string): string {
  let file: number;
  try {
    file = openSync(join(scratchpadDir(home, plan), NOTES), constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return "";
  }
  const stats = fstatSync(file);
  const buffer = Buffer.alloc(stats.isFile() ? Math.min(stats.size, MAX_NOTES_BYTES) : 0);
  if (buffer.length > 0) readSync(file, buffer, { position: stats.size - buffer.length });
  closeSync(file);
  return buffer.toString().trim();
}

/** Adds the repos to learn from, and for an agent that edits, the scratchpad. */
export async function withMounts(order: AgentOrder, { from }: Terms, context: StepContext): Promise<AgentOrder> {
  const { home, job, outbound } = context;
  const readable = await Promise.all(
    from.map((source, index) => copyOf(source, `${job.id}-from-${index + 1}`, context)),
  );
  const sources = readable.map((dir, index) => `A read-only copy of ${from[index]}, to learn from, is in ${dir}`);
  const prompt = paragraphs(order.prompt, sources.join("\n"));
  if (order.access !== "write") return { ...order, prompt, mounts: { readable } };

  const dir = scratchpadDir(home, job.task);
  mkdirSync(dir, { recursive: true });
  const notes = await outbound.scrub(readScratchpad(home, job.task));
  return {
    ...order,
    mounts: { readable, writable: [dir] },
    prompt: paragraphs(
      prompt,
      `Your scratchpad is ${join(dir, NOTES)}\nWrite there, as you go, what is done and what is left: your context ` +
        "may be replaced at any moment, and later phases start with these notes and the working tree alone. " +
        "Where the two disagree, the tree is right.",
      notes && quoted("scratchpad", notes),
    ),
  };
}

/** The files alone, beside the checkouts, which are cleared after each shift. */
async function copyOf(source: string, name: string, context: StepContext): Promise<string> {
  const { home, env, signal } = context;
  const dir = join(home.checkouts, name);
  if (existsSync(dir)) return dir;
  const [gitDir, partial] = [`${dir}.git`, `${dir}.partial`];
  const files = createFiles(env);
  await files.remove(gitDir, partial);
  mkdirSync(partial, { recursive: true });

  const { repo, authorization } = await locate(source, context);
  await createGit(env).text(["init", "--quiet", "--bare", "--template=", gitDir]);
  await createRemote(repo, { env, signal, authorization }).fetch(gitDir, [`+${repo.defaultBranch}:refs/from`]);
  await createGit(env).text(["--git-dir", gitDir, "--work-tree", partial, "read-tree", "--reset", "-u", "refs/from"]);
  await files.remove(gitDir);
  renameSync(partial, dir);
  return dir;
}

/** The forge's token goes only with `owner/name`. A URL is fetched anonymously. */
async function locate(source: string, context: StepContext): Promise<{ repo: Repo; authorization?: string }> {
  if (isLocalName(source)) return { repo: await findLocalRepo(source, createGit(context.env)) };
  if (source.includes("://"))
    return { repo: { name: source, cloneUrl: source, local: false, defaultBranch: "HEAD", isPrivate: false } };
  const forge = await context.hostedForge();
  const repo = await forge.getRepo(source);
  return { repo, authorization: forge.gitAuthorization(repo) };
}

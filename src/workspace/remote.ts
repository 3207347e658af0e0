import type { Env } from "../config/home.ts";
import { describeError, NightshiftError } from "../model/errors.ts";
import type { Repo } from "../model/repo.ts";
import { MINUTE } from "../model/time.ts";
import { gitEnv, INERT_SETTINGS, toolFailure } from "./git.ts";

const NETWORK_VARIABLES = /^((https?|all|no)_proxy|GIT_SSL_CAINFO|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE)$/i;

// A push to a path starts git inside the owner's repo, where its own hooks and config would apply.
const INERT_RECEIVER = [...INERT_SETTINGS, "core.alternateRefsCommand=true", "receive.denyCurrentBranch=refuse"];

/** Git's traffic with the repo itself. The credential is in neither argv nor any file. */
export interface Remote {
  /** The commit of each branch whose name matches the glob. */
  branches(glob: string): Promise<Map<string, string>>;
  fetch(gitDir: string, refspecs: readonly string[]): Promise<void>;
  /** Moves `branch` only if it is still at `expected` (null: absent). False when somebody else got there first. */
  push(gitDir: string, update: { branch: string; commit: string; expected: string | null }): Promise<boolean>;
}

export function createRemote(repo: Repo, access: { env: Env; authorization?: string; signal: AbortSignal }): Remote {
  const env: Env = {
    ...Object.fromEntries(Object.entries(access.env).filter(([name]) => NETWORK_VARIABLES.test(name))),
    ...gitEnv(access.env),
    ...(access.authorization && {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `http.${new URL(repo.cloneUrl).origin}/.extraHeader`,
      GIT_CONFIG_VALUE_0: access.authorization,
    }),
  };
  const run = async (baseDir: string, args: string[]): Promise<string> =>
    (await import("simple-git"))
      .simpleGit({
        baseDir,
        abort: access.signal,
        timeout: { block: 10 * MINUTE },
        config: INERT_SETTINGS,
        allowEnvironment: Object.keys(env),
        allowConfig: ["http.*.extraHeader", ...INERT_SETTINGS.map((setting) => setting.replace(/=.*/, ""))],
        unsafe: { allowUnsafePack: repo.local },
        errors: (error, { exitCode, stdOut, stdErr }) =>
          exitCode === 0 ? error : (error ?? Buffer.concat([...stdOut, ...stdErr])),
      })
      .env(env)
      .raw(args);
  const fail = (what: string, error: unknown): never => {
    throw remoteFailure(`${what} ${repo.name}`, describeError(error));
  };

  return {
    async branches(glob) {
      const listing = await run("/", ["ls-remote", "--heads", "--", repo.cloneUrl, `refs/heads/${glob}`]).catch(
        (error) => fail("Reading", error),
      );
      return new Map(
        [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = "", branch = ""]) => [branch, commit]),
      );
    },
    async fetch(gitDir, refspecs) {
      // Progress output keeps a long transfer from counting as a hang.
      const options = [
        "--progress",
        "--verbose",
        "--update-shallow",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
      ];
      await run(gitDir, ["fetch", ...options, "--", repo.cloneUrl, ...refspecs]).catch((error) =>
        fail("Fetching", error),
      );
    },
    async push(gitDir, { branch, commit, expected }) {
      if (branch === repo.defaultBranch) fail("Pushing to", new Error("Nightshift never pushes to a default branch"));
      const receiver = repo.local
        ? [`--receive-pack=git ${INERT_RECEIVER.map((setting) => `-c ${setting}`).join(" ")} receive-pack`]
        : [];
      const lease = `--force-with-lease=refs/heads/${branch}:${expected ?? ""}`;
      return run(gitDir, [
        "push",
        "--porcelain",
        ...receiver,
        lease,
        "--",
        repo.cloneUrl,
        `${commit}:refs/heads/${branch}`,
      ]).then(
        () => true,
        (error) =>
          /stale info|already exists|cannot lock ref/.test(describeError(error)) ? false : fail("Pushing to", error),
      );
    },
  };
}

function remoteFailure(what: string, output: string): NightshiftError {
  const said = output.split(/[\r\n]+/).filter((line) => /^(fatal|error|!)|^remote: (?!\w+ objects|Total)/.test(line));
  const cause = `${what} failed: ${(said.length ? said : [output]).slice(0, 3).join("; ").trim()}`;
  if (/couldn't find remote ref/.test(output)) {
    return new NightshiftError({
      code: "empty-repo",
      reach: "job",
      cause: `${what} found no commits`,
      remedy: "Push a first commit.",
    });
  }
  if (/Authentication failed|could not read Username|error: 40[13]|refusing to allow/.test(output)) {
    return new NightshiftError({
      code: "git-denied",
      reach: "job",
      cause,
      remedy: "Check that the token may write to this repo.",
    });
  }
  if (/unable to access|RPC failed|early EOF|hung up|unexpected disconnect|timeout|Abort signal/i.test(output)) {
    return new NightshiftError({ code: "network", reach: "passing", cause, remedy: "The next run tries again." });
  }
  return toolFailure(what, said.join("\n") || output);
}

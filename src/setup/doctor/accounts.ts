import { statSync } from "node:fs";
import { isLocalName } from "../../config/repo-name.ts";
import { count } from "../../model/words.ts";
import { openAccounts } from "../../quota/account.ts";
import { windowName } from "../../quota/windows.ts";
import { heldSince } from "../../store/lock.ts";
import { createGit } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import { agentFault } from "../credentials.ts";
import { shellOnlyVariables, usesForge } from "../variables.ts";
import { type Check, type Diagnosis, diagnose, failure, type Patient, warning } from "./check.ts";

export const checkSecrets: Check = ({ home, config, shell, env }) =>
  diagnose("secrets", async () => {
    const missing = shellOnlyVariables(config, shell, env);
    if (missing.length > 0) {
      const remedy = `Put ${missing.length > 1 ? "them" : "it"} in ${home.envFile}, or let \`nightshift init\` do so.`;
      return failure(`Set in your shell, which a scheduler does not read: ${missing.join(", ")}`, remedy);
    }
    const unset = config.notify.to.map(({ url_env }) => url_env).filter((name) => !env[name]);
    if (unset.length > 0)
      return failure(`\`notify\` needs ${unset.join(", ")}`, `Put each webhook's URL in ${home.envFile}.`);
    const mode = statSync(home.envFile, { throwIfNoEntry: false })?.mode;
    if (mode === undefined) return "There is no env file";
    return mode & 0o077
      ? warning(`${home.envFile} is not private`, "Give it mode 600 with chmod.")
      : `${home.envFile} is private`;
  });

export const checkProviders: Check = async (patient) => {
  const { home } = patient;
  const accounts = openAccounts({ ...patient, firstHand: true, besideShift: heldSince(home.lock) !== undefined });
  if (accounts.length === 0)
    return { name: "providers", ...warning("None, so only tasks that need no model run", "Run `nightshift init`.") };
  return Promise.all(
    accounts.flatMap(({ name, provider, ask }) => [
      diagnose(`agent ${name}`, async () => {
        const fault = await agentFault(provider, patient);
        if (fault) throw fault;
        return "Its program and its credential are there";
      }),
      diagnose(`quota ${name}`, async () => {
        const { needsUser, reading, reason } = await ask("now");
        if (needsUser) throw needsUser;
        if (!reading)
          return failure(reason, "Nothing runs on unknown quota. Check the network and the provider's status.");
        return reading.windows.map((one) => `${windowName(one)}: ${Math.floor(one.usedPercent)}% used`).join(", ");
      }),
    ]),
  );
};

export const checkRepos: Check = async (patient) => {
  const { config, env, home } = patient;
  const local = config.repos
    .filter(isLocalName)
    .map((path) =>
      diagnose(
        `repo ${path}`,
        async () => `Work starts from ${(await findLocalRepo(path, createGit(env))).defaultBranch}`,
      ),
    );
  const found = [...(usesForge(config) ? await checkForge(patient) : []), ...(await Promise.all(local))];
  const none = warning("None is configured", `Run \`nightshift init\`, or add \`repos\` to ${home.config}.`);
  return found.length > 0 ? found : { name: "repos", ...none };
};

async function checkForge({ config, hostedForge }: Patient): Promise<Diagnosis[]> {
  const login = await diagnose("forge", async () => {
    const forge = await hostedForge();
    const [viewer, scopes] = await Promise.all([forge.viewer(), forge.tokenScopes()]);
    if (!scopes) return `Logged in as ${viewer}; this kind of token does not show its scopes`;
    if (!scopes.includes("repo") && !scopes.includes("public_repo"))
      return failure(`${viewer}'s token lacks the repo scope`, "Add the scope, or make a token that has it.");
    const editsWorkflows = [config, ...Object.values(config.per_repo)].some((one) => one.allow_workflow_changes);
    return editsWorkflows && !scopes.includes("workflow")
      ? warning(`${viewer}'s token lacks the workflow scope`, "Add it, or turn allow_workflow_changes off.")
      : `Logged in as ${viewer}, with scopes ${scopes.join(", ")}`;
  });
  if (login.status === "fail") return [login];

  const forge = await hostedForge();
  const owners = config.owners.map((owner) =>
    diagnose(`owner ${owner}`, async () => {
      let seen = 0;
      for await (const _ of forge.listRepos(owner)) if (++seen >= config.max_repos_to_consider) break;
      if (seen === 0) return warning("The token sees no repo of theirs", "Check the name and the token's access.");
      return `The token sees ${count(seen, "repo")}${seen >= config.max_repos_to_consider ? " or more" : ""}`;
    }),
  );
  const named = config.repos.filter((name) => !isLocalName(name));
  const repos = named.map((name) =>
    diagnose(`repo ${name}`, async () => {
      const { archived, canPush } = await forge.getRepo(name);
      if (archived) return warning("It is archived", "Take it out of `repos`.");
      return canPush ? "The account may push" : warning("The account may not push", "Give it write access.");
    }),
  );
  return [login, ...(await Promise.all([...owners, ...repos]))];
}

import { settingsFor, watchedRepos } from "../../config/load.ts";
import { count } from "../../model/words.ts";
import { readOutfit } from "../../sources/issues/outfit.ts";
import { openTrust } from "../../sources/issues/trust.ts";
import { type Check, diagnose, failure } from "./check.ts";

export const checkWatched: Check = (patient) =>
  Promise.all(
    watchedRepos(patient.config).map((name) =>
      diagnose(`watched ${name}`, async () => {
        const settings = settingsFor(patient.config, name);
        const { plugins } = readOutfit(patient, settings);
        const repo = await (await patient.hostedForge()).getRepo(name);
        if (repo.archived || !repo.canPush)
          return failure("The account may not push", `Give it write access, or run \`nightshift remove ${name}\`.`);
        const { viewer, trusts } = await openTrust(patient, repo);
        const heard: string[] = [];
        for (const login of settings.allowed_users ?? [viewer]) if (await trusts(login)) heard.push(login);
        if (heard.length === 0)
          return failure("None of allowed_users has write access", "Name someone who has, or nothing will start.");
        return `Takes orders from ${heard.join(", ")}${plugins.length > 0 ? `; ${count(plugins.length, "plugin")} found` : ""}`;
      }),
    ),
  );

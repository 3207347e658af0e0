import type { Env } from "../../config/home.ts";
import { createServices } from "../../shift/services.ts";
import { manageService, openScheduledContext, TICK } from "../service.ts";
import { checkProviders, checkRepos, checkSecrets } from "./accounts.ts";
import { type Check, type Diagnosis, diagnose, type Patient } from "./check.ts";
import { checkDisk, checkGit, checkNode, checkPath, checkSandbox, checkSchedule } from "./machine.ts";
import { checkWatched } from "./watched.ts";

const CHECKS: readonly Check[] = [
  checkNode,
  checkPath,
  checkGit,
  checkSandbox,
  checkSecrets,
  checkProviders,
  checkRepos,
  checkWatched,
  checkDisk,
  checkSchedule,
];

/** Runs every check as a scheduled tick would meet it, with no model call. `shell` is the user's own environment. */
export async function examine(shell: Env): Promise<Diagnosis[]> {
  const schedule = manageService(TICK, shell);
  let patient: Patient | undefined;
  const config = await diagnose("config", async () => {
    const context = openScheduledContext(shell);
    patient = { ...context, ...createServices(context, new AbortController().signal), shell, schedule };
    return context.home.config;
  });
  if (!patient) return [config];
  const found = await Promise.all(CHECKS.map((check) => check(patient as Patient)));
  return patient.outbound.redactData([config, ...found.flat()]);
}

export function isHealthy(diagnoses: readonly Diagnosis[]): boolean {
  return diagnoses.every(({ status }) => status !== "fail");
}

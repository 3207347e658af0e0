import type { Env } from "../../config/home.ts";
import { NightshiftError } from "../../model/errors.ts";
import type { Services } from "../../pipeline/step.ts";
import type { Context } from "../../shift/context.ts";
import type { ServiceManager } from "../service.ts";

/** `warn`: the bot can work, though not as well as it might. */
export interface Diagnosis {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  remedy?: string;
}

/** The parts as a scheduled tick would have them, and the user's own environment beside them. */
export interface Patient extends Services, Context {
  shell: Env;
  schedule: ServiceManager;
}

export type Check = (patient: Patient) => Promise<Diagnosis | Diagnosis[]>;

type Finding = Omit<Diagnosis, "name">;

/** Text means that all is well, and an error is a failure with that error's remedy. */
export async function diagnose(name: string, look: () => Promise<string | Finding>): Promise<Diagnosis> {
  try {
    const found = await look();
    return typeof found === "string" ? { name, status: "ok", detail: found } : { name, ...found };
  } catch (error) {
    const remedy =
      (error instanceof NightshiftError && error.remedy) || "Mend that, then run `nightshift doctor` again.";
    return { name, ...failure((error as Error).message, remedy) };
  }
}

export function failure(detail: string, remedy: string): Finding {
  return { status: "fail", detail, remedy };
}

export function warning(detail: string, remedy: string): Finding {
  return { status: "warn", detail, remedy };
}

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../config/home.ts";
import { once } from "../model/async.ts";
import { NightshiftError, reachOf } from "../model/errors.ts";
import { MINUTE } from "../model/time.ts";
import type { Backend } from "./backend.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { allowHosts } from "./endpoints.ts";
import { baseEnvironment, certificatePaths } from "./environment.ts";
import { storing } from "./output.ts";
import { findProgram, isWithin, realPath, requireProgram, trace } from "./paths.ts";
import { createGateway } from "./proxy.ts";
import { findRegistries } from "./registries.ts";
import { type RunOptions, runProcess } from "./runner.ts";
import type { ProcessResult, Sandbox, SandboxRequest } from "./sandbox.ts";
import { srt } from "./srt.ts";
import { findToolchains, programNeeds } from "./toolchains.ts";
import { planView, requestedPaths } from "./view.ts";

const PROBE_LIMITS = { totalMs: MINUTE, memoryBytes: 2 ** 30, storedBytes: 0 };

interface Host extends RunOptions {
  env: Env;
  stateDir: string;
}

/** Returns the way to run a command, once a trial command has run in it. */
export async function openSandbox(host: Host): Promise<Sandbox["run"]> {
  const run = confineWith(await chooseBackend(host), host);
  const home = storing(() => mkdtempSync(join(ensureFolder(host.stateDir), "probe-")));
  try {
    const trial = { argv: ["/bin/sh", "-c", ":"], cwd: home, home, limits: PROBE_LIMITS };
    const { exitCode, end, tail } = await run({ ...trial, writable: [], readable: [], hosts: [] });
    if (exitCode !== 0) throw new Error(tail.trim() || `a trial command ended with "${exitCode ?? end}"`);
    return run;
  } catch (error) {
    if (reachOf(error) === "passing") throw error;
    throw noSandbox(`The sandbox does not work here: ${(error as Error).message}`, "broken");
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

async function chooseBackend(host: Host): Promise<Backend> {
  const name = process.platform === "darwin" ? "srt" : "bwrap";
  const program = findProgram(name, host.env.PATH);
  if (!program) throw noSandbox(`There is no sandbox: ${name} is not on PATH`, "missing");
  if (name === "srt") return srt(program, [realPath(host.stateDir), realPath(host.env.HOME || homedir())], host);
  const help = await runProcess({ argv: [program, "--help"], cwd: "/", limits: PROBE_LIMITS }, host);
  return bubblewrap(program, help.tail.includes("--size"), host);
}

function confineWith(backend: Backend, { env, stateDir }: Host): Sandbox["run"] {
  const userHome = realPath(env.HOME || homedir());
  const toolchains = findToolchains(env, userHome);
  const outsideState = toolchains.paths.filter((path) => !isWithin(realPath(path), realPath(stateDir)));
  const shared = [...backend.systemPaths, ...new Set(outsideState), ...certificatePaths(env)];

  const userRegistries = once(() => findRegistries(env, userHome));

  return async (request: SandboxRequest): Promise<ProcessResult> => {
    const [name = "", ...args] = request.argv;
    const registries = request.hosts === "registries" ? await userRegistries() : undefined;
    const inner = { ...baseEnvironment(env, request.home), ...toolchains.env, ...registries?.env, ...request.env };
    const program = requireProgram(name, `${inner.PATH}:${env.PATH ?? ""}`, request.cwd);
    ensureFolder(request.home);
    const needs = isFromRequest(program, request) ? [] : programNeeds(program, env, userHome);
    const view = planView(request, { tools: [...shared, ...needs], secret: [stateDir, userHome] });
    const confined = { request: { ...request, argv: [program, ...args], env: inner }, view };

    const allowed = request.hosts === "registries" ? (registries?.allowed ?? []) : allowHosts(request.hosts);
    if (allowed.length === 0) return backend.run(confined);
    const announce = (port: number): void => registries?.settle(request.home, port);
    const gateway = createGateway(allowed, env);
    try {
      const result = await backend.run({ ...confined, network: { allowed, gateway, announce } });
      return { ...result, refusedHosts: gateway.close() };
    } finally {
      gateway.close();
    }
  };
}

/** A repo's own program opens nothing more: its symlinks and its first line could name any file on the host. */
function isFromRequest(program: string, request: SandboxRequest): boolean {
  const untrusted = requestedPaths(request).map(realPath);
  const steps = [realPath(program), ...(trace(program)?.links.map((link) => link.path) ?? [])];
  return steps.some((step) => untrusted.some((folder) => isWithin(step, folder)));
}

function ensureFolder(path: string): string {
  storing(() => mkdirSync(path, { recursive: true, mode: 0o700 }));
  return path;
}

function noSandbox(cause: string, state: "missing" | "broken"): NightshiftError {
  const onMac = "Install it with `npm install -g @anthropic-ai/sandbox-runtime`, and ripgrep, which it needs.";
  const onLinux =
    state === "missing"
      ? "Install bubblewrap: `apt install bubblewrap`, `dnf install bubblewrap`, or conda-forge's package of that name."
      : "bubblewrap needs user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows `userns`; a container must allow them too. See docs/security.md.";
  const remedy = process.platform === "darwin" ? onMac : onLinux;
  return new NightshiftError({ code: "no-sandbox", reach: "setup", cause, remedy });
}

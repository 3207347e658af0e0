import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Env } from "../config/home.ts";

const INHIBIT = ["--what=idle:sleep", "--who=Nightshift", "--why=A job is running"];

/**
 * Asks the system not to sleep, until the returned function is called. A system that cannot or will not is left alone.
 * The request lasts as long as a `cat` that reads from this process, so it ends even when this process is killed.
 */
export function stayAwake({ PATH, DBUS_SYSTEM_BUS_ADDRESS }: Env): () => void {
  const isMac = process.platform === "darwin";
  if (!isMac && !DBUS_SYSTEM_BUS_ADDRESS && !existsSync("/run/dbus/system_bus_socket")) return () => undefined;
  // Detached, it has no terminal on which to ask for a password.
  const holder = spawn(isMac ? "caffeinate" : "systemd-inhibit", [...(isMac ? ["-i"] : INHIBIT), "cat"], {
    env: { PATH, DBUS_SYSTEM_BUS_ADDRESS },
    cwd: "/",
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  holder.on("error", () => undefined).unref();
  return () => void holder.stdin?.destroy();
}

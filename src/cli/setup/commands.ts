import type { CommandTable } from "../command.ts";

export const SETUP_COMMANDS: CommandTable = {
  init: {
    summary: "Set up a provider, repos, credentials and the schedule. Safe to run again",
    example: "init --provider zai --repo ~/code/app --install --yes",
    load: async () => (await import("./init/index.ts")).initCommand,
  },
  doctor: {
    summary: "Check all that a scheduled run needs, in the scheduler's environment",
    example: "doctor --json",
    load: async () => (await import("./doctor.ts")).doctorCommand,
  },
  install: {
    summary: "Schedule a tick every 15 minutes through cron, systemd or launchd",
    example: "install --print --scheduler systemd",
    load: async () => (await import("./install.ts")).installCommand,
  },
  uninstall: {
    summary: "Remove the schedule, and keep everything else",
    example: "uninstall",
    load: async () => (await import("./install.ts")).uninstallCommand,
  },
};

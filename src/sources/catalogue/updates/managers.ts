import { type Command, command, shell } from "../../../pipeline/projects/stack.ts";
import type { Outdated } from "./versions.ts";

export interface Manager {
  /** Prints a line for each package, with its name, its version and the newer ones. */
  list: Command;
  /** Brings the lockfile into step with the manifests, and moves these packages within their ranges. */
  refresh(packages: readonly Outdated[]): Command[];
}

const names = (packages: readonly Outdated[]): string[] => packages.map(({ name }) => name);
const ifAny = (packages: readonly Outdated[], ...words: string[]): Command[] =>
  packages.length > 0 ? [command(...words, ...names(packages))] : [];

/** It reads node_modules, whichever manager made that. */
const NPM_OUTDATED = command("npm", "outdated", "--color=false");
const NPM_LOCK_ONLY = ["--package-lock-only", "--ignore-scripts", "--no-audit", "--no-fund"];

/** The manager of one of a project's stacks. `program` is the words that start it. */
export function managerOf(stack: string, paths: readonly string[], program: readonly string[]): Manager | undefined {
  const has = (...files: string[]): boolean => files.some((file) => paths.includes(file));
  const locking = (files: string[], refresh: Manager["refresh"]): Manager["refresh"] =>
    has(...files) ? refresh : () => [];
  switch (stack) {
    case "npm":
      return {
        list: NPM_OUTDATED,
        refresh: locking(["package-lock.json", "npm-shrinkwrap.json"], (packages) => [
          command("npm", "install", ...NPM_LOCK_ONLY),
          ...ifAny(packages, "npm", "update", ...NPM_LOCK_ONLY),
        ]),
      };
    case "pnpm":
      return {
        list: NPM_OUTDATED,
        refresh: locking(["pnpm-lock.yaml"], (packages) => [
          command(...program, "install", "--lockfile-only", "--no-frozen-lockfile", "--ignore-scripts"),
          ...ifAny(packages, ...program, "update", "--lockfile-only", "--no-save", "--ignore-scripts"),
        ]),
      };
    case "yarn":
      return {
        list: NPM_OUTDATED,
        refresh: locking(["yarn.lock"], (packages) =>
          has(".yarnrc.yml")
            ? [
                command(...program, "install", "--no-immutable", "--mode=update-lockfile"),
                ...ifAny(packages, ...program, "up", "--recursive", "--mode=update-lockfile"),
              ]
            : [
                command(...program, "install", "--ignore-scripts"),
                ...ifAny(packages, ...program, "upgrade", "--ignore-scripts"),
              ],
        ),
      };
    case "python":
      return {
        list: shell(
          "pip list --outdated",
          '"$HOME/.venv/bin/python" -m pip list --outdated --disable-pip-version-check',
        ),
        refresh: (packages) => [
          ...(has("uv.lock")
            ? [command("uv", "lock", ...names(packages).map((name) => `--upgrade-package=${name}`))]
            : []),
          ...(has("poetry.lock") ? [command("poetry", "lock"), ...ifAny(packages, "poetry", "update", "--lock")] : []),
          ...(has("Pipfile.lock") ? [command("pipenv", "lock")] : []),
        ],
      };
    case "rust":
      return {
        list: command("cargo", "update", "--dry-run"),
        refresh: locking(["Cargo.lock"], (packages) => [
          command("cargo", "update", "--workspace"),
          ...(packages.length > 0
            ? [command("cargo", "update", ...names(packages).map((name) => `--package=${name}`))]
            : []),
        ]),
      };
    case "go": {
      const go = (...words: string[]): Command => ({ ...command("go", ...words), env: { GOFLAGS: "-modcacherw" } });
      const direct = "{{if and .Update (not .Indirect)}}{{.Path}} {{.Version}} {{.Update.Version}}{{end}}";
      return {
        list: { ...go("list", "-m", "-u", "-f", direct, "all"), name: "go list -m -u all" },
        refresh: (packages) => [
          ...packages.map(({ name, newer }) => go("get", `${name}@v${newer}`)),
          go("mod", "tidy"),
        ],
      };
    }
    case "maven": {
      const goals = [
        "versions:display-dependency-updates",
        "-DallowMajorUpdates=false",
        "-Dversions.outputLineWidth=200",
      ];
      return { list: command("mvn", "-B", ...goals, "-DprocessDependencyManagement=false"), refresh: () => [] };
    }
    default:
      return undefined;
  }
}

import { posix } from "node:path";
import picomatch from "picomatch";
import type { Command } from "../../pipeline/projects/index.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { runCommands } from "../../pipeline/steps/commands.ts";
import type { Run } from "../../pipeline/steps/execute.ts";
import { shellCommand } from "../../pipeline/steps/survey.ts";
import { type Course, changesSince } from "./course.ts";
import { failedRuns, type Setback, setback } from "./failures.ts";
import type { Verification } from "./terms.ts";

const SUBJECT = "Its verification failed";

/** Undefined when the work since the last checkpoint passes. */
export function* verify(course: Course, wanted: Verification = {}): Recipe<Setback | undefined> {
  const { checks } = course.baseline;
  const { setup } = course;
  const { diff, tests, lint, files = [], snapshot = [] } = wanted;
  const fail = (reason: string, detail?: string): Setback => setback("partial", `${SUBJECT}: ${reason}.`, detail);
  const run = (commands: Command[], on = "head"): Recipe<Run[]> => runCommands({ name: "verify", commands, setup, on });

  if (diff || snapshot.length > 0) {
    const { patch, altered } = yield* changesSince(course.checkpoint);
    if (diff && !patch) return fail("it changed no file");
    const edited = snapshot.find(({ file }) => file && altered.includes(posix.normalize(file)));
    if (edited) return fail(`it edited the snapshot ${edited.file}`);
  }
  const missing = files.length > 0 ? yield* missingFiles(files) : [];
  if (missing.length > 0) return fail(`there is no ${missing.join(", ")}`);

  const kinds = [tests && "test", lint && "lint"].filter(Boolean);
  const absent = kinds.find((kind) => !checks.some((check) => check.kind === kind));
  if (absent) return setback("blocked", `The repo has no ${absent} command that Nightshift can find. Set \`checks\`.`);
  const commands = [
    ...checks.filter(({ kind }) => kinds.includes(kind) || (tests && kind === "build")),
    ...[wanted.smoke ?? [], wanted.import ?? [], wanted.integration ?? []].flat().map(shellCommand),
    ...snapshot.flatMap(({ run, file }) => (file ? [comparedWith(file, run)] : [])),
  ];
  const failed = commands.length > 0 ? failedRuns(SUBJECT, yield* run(commands)) : undefined;
  if (failed) return failed;

  for (const command of snapshot.flatMap(({ run, file }) => (file ? [] : [shellCommand(run)]))) {
    const runs = [...(yield* run([command], course.checkpoint)), ...(yield* run([command]))];
    const [before, after] = runs;
    const broken = failedRuns(SUBJECT, runs);
    if (broken) return broken;
    if (before?.output.sha256 !== after?.output.sha256)
      return fail(`the output of \`${command.name}\` changed`, `Before:\n${before?.tail}\nAfter:\n${after?.tail}`);
  }
  return undefined;
}

function comparedWith(file: string, line: string): Command {
  const script = 'out=$(mktemp) && sh -c "$1" >"$out" && diff -u -- "$2" - <"$out"';
  return { name: `${line}, compared with ${file}`, argv: ["sh", "-c", script, "sh", line, file] };
}

/** Looked up in the commit, so that a file which git ignores does not count. */
function missingFiles(files: readonly string[]): Recipe<string[]> {
  return perform({
    name: "verify-files",
    async perform(context) {
      const workspace = await context.workspace();
      const { paths } = await workspace.snapshot(workspace.position().head);
      return files.filter((file) => {
        const name = posix.normalize(file).replace(/\/$/, "");
        const matches = picomatch(name, { dot: true });
        return !paths.some((path) => path === name || path.startsWith(`${name}/`) || matches(path));
      });
    },
  });
}

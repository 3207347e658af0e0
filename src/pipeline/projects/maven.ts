import { type Command, check, type Stack, type Survey, shell } from "./stack.ts";

export async function maven({ tree, has, hasTool }: Survey): Promise<Stack | undefined> {
  if (!has("pom.xml")) return undefined;
  const wrapped = has("mvnw") && !hasTool("mvn");
  const script = `exec ${wrapped ? "sh mvnw" : "mvn"} --batch-mode "$@"`;
  const mvn = (...args: string[]): Command => shell(`mvn ${args.join(" ")}`, script, ...args);
  const hasTests = tree.paths.some((path) => /(^|\/)src\/test\//.test(path));
  return {
    name: "maven",
    tools: [wrapped ? "java" : "mvn"],
    // Surefire fetches its test provider only when tests run, so `dependency:go-offline` is not enough.
    install: [mvn("test", "--fail-never")],
    checks: [hasTests ? check("test", mvn("--offline", "test")) : check("build", mvn("--offline", "compile"))],
    fixers: [],
  };
}

import { check, command, type Stack, type Survey } from "./stack.ts";

export async function go({ tree, has, hasTool }: Survey): Promise<Stack | undefined> {
  if (!has("go.mod")) return undefined;
  const golangci = hasTool("golangci-lint") && tree.paths.some((path) => /^\.golangci\.(ya?ml|toml|json)$/.test(path));
  // Go makes its module cache read-only, and the home could then not be cleared away. The checkout may have no history.
  const env = { GOFLAGS: "-modcacherw -buildvcs=false" };
  const run = (...argv: string[]): Stack["install"][number] => ({ ...command(...argv), env });
  return {
    name: "go",
    tools: ["go"],
    // Unlike `go mod download`, this fetches what the packages need and never writes to go.sum.
    install: [{ ...run("go", "list", "-deps", "-test", "-f", "{{/* fetch only */}}", "./..."), name: "go list -deps" }],
    checks: [
      check("build", run("go", "build", "-o", "/dev/null", "./...")),
      check("lint", golangci ? run("golangci-lint", "run") : run("go", "vet", "./...")),
      ...(tree.paths.some((path) => path.endsWith("_test.go")) ? [check("test", run("go", "test", "./..."))] : []),
    ],
    fixers: golangci ? [run("golangci-lint", "run", "--fix")] : [],
  };
}

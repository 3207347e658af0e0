import { type Command, check, command, type Stack, type Survey, shell } from "./stack.ts";

export async function rust({ tree, has, hasTool }: Survey): Promise<Stack | undefined> {
  const manifest = await tree.read("Cargo.toml");
  if (manifest === undefined) return undefined;
  const locked = has("Cargo.lock");
  const cargo = (verb: string, ...args: string[]): Command => {
    const words = [verb, ...(locked ? ["--locked"] : []), ...args];
    // Cargo always writes a lockfile. Where the repo has none, it lives in the home between commands.
    const [restore, putAway] = locked
      ? ["", ""]
      : ['cp "$HOME/Cargo.lock" . 2>/dev/null; ', '; code=$?; mv -f Cargo.lock "$HOME/"; exit $code'];
    return shell(
      command("cargo", ...words).name,
      `${restore}CARGO_TARGET_DIR="$HOME/target" cargo "$@"${putAway}`,
      ...words,
    );
  };
  const everything = ["--offline", "--workspace"];
  const workflows = await Promise.all(
    tree.paths.filter((path) => path.startsWith(".github/workflows/")).map((path) => tree.read(path)),
  );
  const usesClippy =
    has("clippy.toml") || has(".clippy.toml") || [manifest, ...workflows].some((text) => text?.includes("clippy"));
  const clippy = usesClippy && hasTool("cargo-clippy");
  return {
    name: "rust",
    tools: ["cargo"],
    install: [cargo("fetch")],
    checks: [
      check("build", cargo("build", ...everything)),
      ...(clippy ? [check("lint", cargo("clippy", ...everything))] : []),
      check("test", cargo("test", ...everything)),
    ],
    fixers: clippy ? [cargo("clippy", ...everything, "--fix", "--allow-dirty", "--allow-no-vcs")] : [],
  };
}

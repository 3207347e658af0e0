import { expect, test } from "vitest";
import { onEachForge, watchedScene } from "../sources/issues/scene.ts";

onEachForge((forge) => {
  test.for([
    ["the earlier", 0],
    ["the later", 1],
  ] as const)("two overlapping pull requests both merge, %s first", async ([, first]) => {
    const site = forge();
    const implement = `const name = /Issue by octocat: Add (\\w+)/.exec(prompt)[1];
      if (prompt.includes("resolve conflicts")) write("sum.js", read("sum.js").replace(/^[<=>]{7}.*\\n/gm, ""));
      else write("sum.js", read("sum.js") + "exports." + name + " = 1;\\n");
      answer({ files_modified: ["sum.js"], summary: "Exports " + name })`;
    const scene = await watchedScene(site, `overlap-${first}`, { steps: { implement } });
    const { repo, owner, tick } = scene;
    const issues = [await scene.request("Add one"), await scene.request("Add two")];
    await tick();
    expect(await scene.last(issues[1])).toContain(`Overlaps with #${issues[0]}: both change \`sum.js\`.`);
    for (const issue of issues) await owner.comment(repo, issue, "go");
    await tick();
    const pulls = await scene.pulls();
    expect(pulls[1].body).toContain(`Overlaps with #${pulls[0].number}`);

    const [merged, other] = [pulls[first], pulls[1 - first]];
    await owner.merge(repo, merged.number);
    await tick();
    expect(await scene.last(other.number)).toContain(`after #${merged.number}. I resolved conflicts in \`sum.js\``);
    expect((await scene.item(other.number))?.body).toMatch(/^Closes #\d+\n\nExports \w+\n\n## Changed files/);
    await scene.headOf(other.number);
    await owner.merge(repo, other.number);
    expect((await tick()).jobs).toMatchObject([{ outcome: "merged" }]);
    const lines = (await owner.readFile(repo, "main", "sum.js")).split("\n").slice(1);
    expect(lines.sort()).toEqual(["exports.one = 1;", "exports.two = 1;"]);
    for (const issue of issues) expect(await scene.status(issue)).toEqual([]);
  });
});

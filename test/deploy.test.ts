import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { configSchema } from "../src/config/schema.ts";
import { parseYaml } from "../src/config/yaml.ts";
import { parts } from "./support/parts.ts";

const load = (name: string) => createRequire(parts.validators)(name);

test.skipIf(!parts.actionlint)("the GitHub Actions workflow passes actionlint", () => {
  expect(spawnSync(parts.actionlint, ["deploy/github-actions.yml"], { encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: "",
  });
});

test.skipIf(!parts.validators)("the Containerfile passes dockerfile-utils", () => {
  const { validate } = load("dockerfile-utils");
  expect(validate(readFileSync("deploy/Containerfile", "utf8"))).toEqual([]);
  expect(validate("FORM node")).not.toEqual([]);
});

test.skipIf(!parts.validators)(
  "the Kubernetes objects fit the API's schemas, and their config and shard count are right",
  () => {
    const objects = parseAllDocuments(readFileSync("deploy/kubernetes.yaml", "utf8")).map((document) =>
      document.toJS(),
    );
    const validate = (object) => new (load(`kubernetes-models/${object.apiVersion}`)[object.kind])(object).validate();
    for (const object of objects) validate(object);
    const [configMap, , cronJob] = objects;
    expect(() => validate({ ...cronJob, spec: { ...cronJob.spec, schedule: 15 } })).toThrow(/schedule/);

    expect(
      parseYaml(configMap.data["config.yaml"], configSchema({ dir: "/", taskIds: [] }), "config.yaml").providers,
    ).toHaveLength(1);
    const { completions, template } = cronJob.spec.jobTemplate.spec;
    expect(template.spec.containers[0].args[0]).toMatch(new RegExp(`--shard ${completions}$`));
  },
);

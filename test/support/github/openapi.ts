import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import type { Exchange } from "./server.ts";

// biome-ignore lint/suspicious/noExplicitAny: a walk over GitHub's 13 MB description
type Node = any;

/** OpenAPI allows `nullable` where ajv does not: with no `type`, and beside an `enum` that lacks null. */
function allowNull(_key: string, node: Node) {
  if (node?.nullable !== true) return node;
  const { nullable: _, ...schema } = node;
  return { anyOf: [{ type: "null" }, schema] };
}

/** Gives a function that lists where an exchange departs from GitHub's OpenAPI description. */
export function loadOpenApi(file: string) {
  const spec = JSON.parse(readFileSync(file, "utf8"), allowNull);
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
  });
  ajv.addSchema({ components: { schemas: spec.components.schemas } }, "github");
  const resolve = (node: Node) =>
    node?.$ref
      ?.split("/")
      .slice(1)
      .reduce((parent: Node, key: string) => parent[key], spec) ?? node;
  const validators = new Map();

  function departures(schema: Node, value: unknown) {
    if (!validators.has(schema))
      validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
    const validate = validators.get(schema);
    return validate(value) ? [] : [ajv.errorsText(validate.errors)];
  }

  function checkRequest(operation: Node, { path, body }: Exchange) {
    const parameters = (operation.parameters ?? []).map(resolve).filter((each: Node) => each.in === "query");
    const problems = [...new URL(path, "http://127.0.0.1").searchParams].flatMap(([name, value]) => {
      const schema = parameters.find((each: Node) => each.name === name)?.schema;
      return schema
        ? departures(schema, schema.type === "integer" ? Number(value) : value)
        : `unknown parameter ${name}`;
    });
    const schema = resolve(operation.requestBody)?.content["application/json"].schema;
    if (!schema) return body ? [...problems, "unexpected body"] : problems;
    // The description lets unknown keys through, and with them a misspelt one.
    const known = resolve(schema).properties;
    const unknown = Object.keys(body ?? {}).filter((key) => known && !(key in known));
    return [...problems, ...departures(schema, body ?? {}), ...unknown.map((key) => `unknown key ${key}`)];
  }

  function checkReply(operation: Node, { status, reply, faulted }: Exchange) {
    // The description lists only some of each route's refusals.
    if (faulted || status >= 300) return [];
    const response = resolve(operation.responses[status]);
    if (!response) return [`undocumented status ${status}`];
    return response.content ? departures(response.content["application/json"].schema, JSON.parse(reply ?? "null")) : [];
  }

  return (exchange: Exchange): string[] => {
    if (exchange.path === "/graphql" || (!exchange.route && (exchange.faulted || exchange.status === 401))) return [];
    const operation = spec.paths[exchange.route?.split(" ")[1] ?? ""]?.[exchange.method.toLowerCase()];
    const problems = operation
      ? [...checkRequest(operation, exchange), ...checkReply(operation, exchange)]
      : ["unknown route"];
    return problems.map((problem) => `${exchange.method} ${exchange.path}: ${problem}`);
  };
}

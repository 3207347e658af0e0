id: api-contract-verify
name: API contract mismatch
summary: Mend one mismatch between a declared API and its implementation.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 168
applies:
  files:
    - "**/*{openapi,swagger,asyncapi}*.{yaml,yml,json}"
    - "**/*.{proto,graphql,graphqls,thrift,pyi,schema.json}"
    - "{index,types/**/*,typings/**/*,lib/**/*}.d.ts"
probe: { kind: commits }
instructions: |
  Begin by learning which way the truth flows. If the contract is generated from the code, or the stubs from the
  contract, a mismatch means a stale artefact, and the remedy is the project's generator. Only a contract that is kept
  by hand needs comparing by hand.

  Take one operation at a time and follow it through routing, validation and serialisation. Compare required against
  optional, null against absent, enum members, number against string, defaults, field casing after the serialiser has
  had its say, status codes and the shape of errors. For type declarations or stubs, compare the exported names,
  parameters and return values with the runtime module. Observe the real response through a test client or a direct
  call, because middleware often rewrites what the handler returns.

  Pick the mismatch most likely to break a generated client. Existing consumers depend on what the server does, so by
  default correct the declaration; change the implementation only when tests or history show that it regressed. Never
  renumber or reuse a protobuf field, and do not publish an endpoint that was left out because it is internal.

  If the two agree, or you cannot tell which was meant, make no change. Show the declared and the observed behaviour
  side by side, say why you moved the side that you did, and include a test that holds them together where the suite
  allows it.

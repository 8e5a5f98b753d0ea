title: Amazon Bedrock Converse, structured outputs and strict tools
strict: true
counterparts: {non-strict: bedrock-nonstrict}
apis: [bedrock]
dialect: 2020-12
remarks:
  - The budgets are those of Claude models. The first compilation of a schema can take minutes.
  - GLM 5.3 and MiniMax return arguments that stand behind a `$ref` as strings.
sources:
  guide: {at: "https://docs.aws.amazon.com/bedrock/latest/userguide/structured-output.html", date: 2026}
  sdk: {at: botocore==1.45.11, date: 2027-01-02}
  pydantic-ai: {at: pydantic-ai-slim==2.85.0, date: 2027-01-02}
keywords:
  enum: {support: enforced, values: [string, number, boolean, "null"], source: guide}
  const: {support: enforced, source: guide}
  anyOf: {support: enforced, source: guide}
  allOf: {support: enforced, source: guide}
  $ref: {support: enforced, source: guide}
  $defs: {support: enforced, source: guide}
  definitions: {support: enforced, source: guide}
  format: {support: enforced, source: guide}
  minItems: {support: enforced, up-to: 1, source: guide}
  pattern: {support: accepted, source: pydantic-ai}
  minimum: {support: refused, source: guide}
  maximum: {support: refused, source: guide}
  multipleOf: {support: refused, source: guide}
  exclusiveMinimum: {support: refused, source: pydantic-ai}
  exclusiveMaximum: {support: refused, source: pydantic-ai}
  minLength: &length {support: refused, source: guide, disputed: Claude Sonnet 4.5 accepted it in 2026-05}
  maxLength: *length
  maxItems: {support: refused, source: pydantic-ai}
  contains: {support: unsupported, source: pydantic-ai, note: "it fails on Claude, GLM, Qwen and Gemma, and passes on Ministral"}
  other-constraints: {support: unknown, source: guide}
formats:
  date-time: {support: enforced, source: guide}
  time: {support: enforced, source: guide}
  date: {support: enforced, source: guide}
  duration: {support: enforced, source: guide}
  email: {support: enforced, source: guide}
  hostname: {support: enforced, source: guide}
  ipv4: {support: enforced, source: guide}
  ipv6: {support: enforced, source: guide}
  uuid: {support: enforced, source: guide}
  uri: {support: enforced, source: guide}
  other: {support: refused, source: guide}
regex:
  lookahead: {support: refused, source: pydantic-ai}
  lookbehind: {support: refused, source: pydantic-ai}
  backreference: {support: refused, source: pydantic-ai}
  escaped-digit: {support: refused, source: pydantic-ai, note: it is taken for a backreference}
  word-boundary: {support: unknown, source: guide}
  unicode-property: {support: unknown, source: guide}
shapes:
  open-object: {support: unknown, source: guide, disputed: "Claude models demand `additionalProperties: false`"}
  additional-true: {support: refused, source: guide}
  additional-schema: {support: refused, source: guide}
  type-list: {support: unknown, source: guide}
  any-value: {support: unknown, source: guide}
  boolean-schema: {support: unknown, source: guide}
  array-without-items: {support: unknown, source: guide}
  conflicting-all-of: {support: unknown, source: guide}
  nested-all-of: {support: unknown, source: guide}
  items-list: {support: refused, source: guide}
  boolean-bound: {support: refused, source: guide}
  recursion: {support: refused, source: guide}
  external-ref: {support: refused, source: guide}
  empty-description: {support: refused, source: sdk}
tool-root:
  non-object: {support: refused, source: sdk}
response-root:
  non-object: {support: unknown, source: guide}
beside-ref:
  other-annotations: {support: unknown, source: guide}
  other-constraints: {support: unknown, source: guide}
limits:
  tools: {max: 20, source: pydantic-ai}
  optional-properties: {max: 24, source: pydantic-ai, disputed-in-definitions: &skipped one client saw definitions go uncounted}
  union-properties: {max: 16, source: pydantic-ai, disputed-in-definitions: *skipped}
names:
  tool: {pattern: "^[a-zA-Z0-9_-]{1,64}$", source: sdk}

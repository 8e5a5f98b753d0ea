title: Model Context Protocol, revision 2026-07-28
apis: [mcp]
dialect: declared
remarks:
  - MCP has no decoder. An error here means that the tool does not conform; a `response` is an `outputSchema`.
  - A client passes the tool on to a model, so lint it for that model's target too.
sources:
  spec: {at: "https://modelcontextprotocol.io/specification/2026-07-28", date: 2026-08-22}
keywords:
  other-constraints: {support: enforced, source: spec}
  other-annotations: {support: accepted, source: spec}
  other-identifiers: {support: accepted, source: spec}
  other-keys: {support: accepted, source: spec}
formats:
  other: {support: enforced, source: spec}
shapes:
  items-list: {support: enforced, source: spec}
  boolean-bound: {support: enforced, source: spec}
  external-ref: {support: refused, source: spec, note: peers do not fetch references}
  dangling-ref: {support: refused, source: spec}
  invalid-header: {support: refused, source: spec, note: HTTP clients drop the tool}
  other-dialect: {support: unknown, source: spec, note: peers need only support 2020-12}
tool-root:
  non-object: {support: refused, source: spec}
names:
  tool: {pattern: "^[A-Za-z0-9_.-]{1,128}$", support: unsupported, source: spec}

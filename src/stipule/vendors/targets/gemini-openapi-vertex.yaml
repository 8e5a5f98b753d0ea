title: Gemini's legacy OpenAPI-style fields on Vertex AI
extends: gemini-openapi
keywords:
  $ref: {support: enforced, source: vertex}
  $defs: {support: enforced, source: vertex}
  ref: {support: enforced, source: sdk}
  defs: {support: enforced, source: sdk}
  additionalProperties: {support: accepted, source: sdk}
shapes:
  additional-true: {support: accepted, source: sdk}
  additional-schema: {support: accepted, source: sdk, disputed: one client reports that maps arrive empty}
  deep-ref: {support: refused, source: vertex}
limits:
  nesting: {max: 32, source: vertex}
names:
  tool: {pattern: "^[A-Za-z_][A-Za-z0-9_.-]{0,63}$", source: vertex}

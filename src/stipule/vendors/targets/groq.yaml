title: Groq strict structured outputs
extends: groq-nonstrict
strict: true
counterparts: {non-strict: groq-nonstrict}
remarks:
  - Strict mode works on named models only, and excludes streaming and tool use.
  - gpt-oss models, on any host, are not shown a tool's `$defs`.
keywords:
  other-constraints: {support: unknown, source: guide}
formats:
  other: {support: unknown, source: guide}
shapes:
  open-object: {support: refused, source: guide}
  additional-true: {support: refused, source: guide}
  additional-schema: {support: refused, source: guide}
  optional-property: {support: refused, source: guide}
  any-value: {support: unknown, source: guide}
  recursion: {support: unknown, source: guide}

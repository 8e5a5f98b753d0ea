title: Mistral structured outputs and tools
strict: true
apis: [openai-chat]
remarks:
  - No list of supported keywords is known to be published, so most findings here are notes.
sources:
  sdk: {at: mistralai==3.14.0, date: 2027-01-02}
  grammar: {at: "https://github.com/BerriAI/litellm/pull/13389", date: 2025-08}
  stripped: {at: "https://github.com/browser-use/browser-use/pull/3679", date: 2025-11}
keywords:
  anyOf: {support: accepted, source: sdk}
  $ref: {support: accepted, source: sdk}
  $defs: {support: accepted, source: sdk}
  $id: &grammar {support: unknown, source: grammar, note: it once gave a grammar error in tools}
  $schema: *grammar
  minLength: &stripped {support: unknown, source: stripped, note: one client strips it}
  maxLength: *stripped
  pattern: *stripped
  format: *stripped
  other-constraints: {support: unknown, source: sdk}
shapes:
  open-object: {support: unknown, source: sdk, note: the SDK closes such objects}
  additional-schema: {support: accepted, source: sdk}
  recursion: {support: unknown, source: sdk}

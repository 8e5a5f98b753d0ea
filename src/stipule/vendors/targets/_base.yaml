# What every profile starts from: the core of JSON Schema is taken, and the rest is not known.
sources:
  json-schema: {at: "https://json-schema.org/draft/2020-12/json-schema-validation", date: 2027-01-02}
keywords:
  type: {support: enforced, source: json-schema}
  properties: {support: enforced, source: json-schema}
  required: {support: enforced, source: json-schema}
  additionalProperties: {support: enforced, source: json-schema}
  items: {support: enforced, source: json-schema}
  enum: {support: enforced, source: json-schema}
  title: {support: accepted, source: json-schema}
  description: {support: accepted, source: json-schema}
  other-constraints: {support: unknown, source: json-schema}
  other-annotations: {support: unknown, source: json-schema}
  other-identifiers: {support: unknown, source: json-schema}
  other-keys: {support: unknown, source: json-schema}
formats:
  other: {support: unknown, source: json-schema}
shapes:
  items-list: {support: unknown, source: json-schema}
  boolean-bound: {support: unknown, source: json-schema}
  external-ref: {support: unknown, source: json-schema}
  dangling-ref: {support: unknown, source: json-schema}

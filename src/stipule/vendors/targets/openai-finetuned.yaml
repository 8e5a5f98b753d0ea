title: OpenAI strict mode on fine-tuned models
extends: openai
keywords:
  minLength: {support: refused, source: guide}
  maxLength: {support: refused, source: guide}
  pattern: {support: refused, source: guide}
  format: {support: refused, source: guide}
  minimum: {support: refused, source: guide}
  maximum: {support: refused, source: guide}
  exclusiveMinimum: {support: refused, source: guide}
  exclusiveMaximum: {support: refused, source: guide}
  multipleOf: {support: refused, source: guide}
  patternProperties: {support: refused, source: guide}
  minItems: {support: refused, source: guide}
  maxItems: {support: refused, source: guide}

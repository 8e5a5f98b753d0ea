title: vLLM with the XGrammar backend
extends: xgrammar
remarks:
  - Whether a refusal reaches the caller, or another backend takes over, depends on the server's backend setting.
sources:
  vllm: {at: "https://github.com/vllm-project/vllm/blob/030141c/vllm/v1/structured_output/backend_xgrammar.py", date: 2027-01-02}
keywords:
  multipleOf: {support: refused, source: vllm}
  uniqueItems: {support: refused, source: vllm}
  contains: {support: refused, source: vllm}
  minContains: {support: refused, source: vllm}
  maxContains: {support: refused, source: vllm}
  minLength: {support: enforced, not-beside: [pattern, format], source: vllm}
  maxLength: {support: enforced, not-beside: [pattern, format], source: vllm}
  patternProperties: {support: enforced, up-to: 1, not-beside: [properties], source: vllm}
  propertyNames: {support: enforced, not-beside: [properties, patternProperties, additionalProperties, unevaluatedProperties], source: vllm}
formats:
  other: {support: refused, source: vllm}

- id: stipule-check
  name: stipule check
  description: Check that contracts are well formed, fit their vendors and break no released version.
  entry: stipule check
  language: python
  # Contracts refer to each other, and a deleted file would trigger no hook.
  pass_filenames: false
  always_run: true

- id: stipule-lint
  name: stipule lint
  description: Ask whether vendors would take the changed schema files as written. Name them with --target in `args`.
  entry: stipule lint
  language: python
  files: (^|/)schemas/([^_/][^/]*/)*[^_/][^/]*\.(ya?ml|json)$
  require_serial: true

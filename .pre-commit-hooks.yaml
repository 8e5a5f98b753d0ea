- id: stipule-check
  name: stipule check
  description: Check that contracts are well formed, fit their vendors and break no released version.
  entry: stipule check
  language: python
  # Contracts refer to each other, and a deleted file would trigger no hook.
  pass_filenames: false
  always_run: true

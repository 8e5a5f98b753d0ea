# yaml-language-server: $$schema=editor/index.schema.json
version: 1
targets: [$targets]  # `stipule targets` lists them all.
send: compiled  # Vendors get what `stipule compile` makes. The other choice is as-written.

# contracts:
#   ticket_classification_v1:
#     status: active  # draft | active | deprecated | retired
#     owner: support-platform
#     consumers:
#       router: {reads: [/category, /priority]}

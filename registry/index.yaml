# yaml-language-server: $schema=../src/stipule/formats/index.schema.json
version: 1
targets: [openai, anthropic, gemini]
send: compiled
contracts:
  ticket_classification_v1:
    owner: support-platform
    consumers:
      router: {reads: [/category, /priority]}
      archive: {}
  ticket_classification_v2:
    owner: support-platform
  query_order_v1:
    owner: orders
  order_view_v1:
    owner: orders
  search_file_v1:
    owner: support-platform
toolsets:
  support: [query_order_v1, search_file_v1]

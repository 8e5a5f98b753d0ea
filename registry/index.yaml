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
  query_order_v1: {owner: orders}
  order_view_v1: {owner: orders}
  prepare_refund_v1: {owner: payments}
  refund_quote_v1: {owner: payments}
  issue_refund_v1: {owner: payments}
  refund_receipt_v1: {owner: payments}
  search_file_v1: {owner: support-platform}
  file_matches_v1: {owner: support-platform}
toolsets:
  support: [query_order_v1, prepare_refund_v1, issue_refund_v1, search_file_v1]

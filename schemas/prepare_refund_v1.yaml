description: >-
  First step of a refund: find out whether an order can be refunded, and for how much. It changes nothing.
  Call it before issue_refund.
x-stipule:
  kind: tool
  risk: medium
  returns: refund_quote_v1
  counterexamples:
    - {schemaVersion: prepare_refund_v1, orderId: "202605070001"}
    # The server works out the amount.
    - {schemaVersion: prepare_refund_v1, orderId: O202605070001, amount: 459000}
type: object
properties:
  schemaVersion:
    type: string
    const: prepare_refund_v1
  orderId:
    $ref: _common.yaml#/$defs/orderId
required: [schemaVersion, orderId]
additionalProperties: false
examples:
  - {schemaVersion: prepare_refund_v1, orderId: O202605070001}

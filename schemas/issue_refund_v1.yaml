description: >-
  Second step of a refund: pay an order back in full. Call it only when the customer asks for a refund, and after
  prepare_refund. The application asks the customer to confirm, so do not ask them yourself.
x-stipule:
  kind: tool
  risk: high
  returns: refund_receipt_v1
  counterexamples:
    - {schemaVersion: issue_refund_v1, orderId: O202605070001, amount: "459000", reason: DAMAGED}
    - {schemaVersion: issue_refund_v1, orderId: O202605070001, amount: -1, reason: DAMAGED}
    # There is no dry run, and the model cannot confirm for the customer.
    - {schemaVersion: issue_refund_v1, orderId: O202605070001, amount: 459000, reason: DAMAGED, dry_run: true}
    - {schemaVersion: issue_refund_v1, orderId: O202605070001, amount: 459000, reason: DAMAGED, confirmed: true}
type: object
properties:
  schemaVersion:
    type: string
    const: issue_refund_v1
  orderId:
    $ref: _common.yaml#/$defs/orderId
  amount:
    description: Exactly the amount that prepare_refund gave.
    type: integer
    minimum: 1
  reason:
    description: >-
      DAMAGED if the goods are broken or faulty. WRONG_ITEM if they are not what was ordered.
      NOT_RECEIVED if they never came. CHANGED_MIND if the customer no longer wants them. OTHER for anything else.
    type: string
    enum: [DAMAGED, WRONG_ITEM, NOT_RECEIVED, CHANGED_MIND, OTHER]
required: [schemaVersion, orderId, amount, reason]
additionalProperties: false
examples:
  - {schemaVersion: issue_refund_v1, orderId: O202605070001, amount: 459000, reason: DAMAGED}

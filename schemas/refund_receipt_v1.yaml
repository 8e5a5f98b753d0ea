description: A refund that has been paid. The account that it went to is left out on purpose.
x-stipule:
  counterexamples:
    - {orderId: O202605070001, amount: 459000, currency: VND}
    - {refundId: R000001, orderId: O202605070001, amount: 459000, currency: VND, card: ending in 0000}
type: object
properties:
  refundId:
    description: The number that the customer quotes when asking about this refund.
    type: string
    pattern: ^R[0-9]{6,12}$
  orderId:
    $ref: _common.yaml#/$defs/orderId
  amount:
    description: What was paid back, in the smallest unit of the currency.
    type: integer
    minimum: 1
  currency:
    description: The ISO 4217 code, such as VND.
    type: string
    pattern: ^[A-Z]{3}$
required: [refundId, orderId, amount, currency]
additionalProperties: false
examples:
  - {refundId: R000001, orderId: O202605070001, amount: 459000, currency: VND}

description: What a refund of this order would pay back. Nothing has been paid yet.
x-stipule:
  counterexamples:
    - {orderId: O202605070001, amount: 0, currency: VND}
    - {orderId: O202605070001, amount: 459000}
type: object
properties:
  orderId:
    $ref: _common.yaml#/$defs/orderId
  amount:
    description: What the customer would get back, in the smallest unit of the currency. Pass it to issue_refund.
    type: integer
    minimum: 1
  currency:
    description: The ISO 4217 code, such as VND.
    type: string
    pattern: ^[A-Z]{3}$
required: [orderId, amount, currency]
additionalProperties: false
examples:
  - {orderId: O202605070001, amount: 459000, currency: VND}

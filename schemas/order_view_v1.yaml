description: What the model may know of an order. Addresses and payment details are left out on purpose.
x-stipule:
  counterexamples:
    - {orderId: O202605070001, status: SHIPPED, amount: 459000, currency: VND, address: 12 Example Street}
    - {orderId: O202605070001, status: LOST, amount: 459000, currency: VND}
type: object
properties:
  orderId:
    $ref: _common.yaml#/$defs/orderId
  status:
    description: >-
      PENDING until it is paid, PAID until it leaves the warehouse, SHIPPED while it travels, and then DELIVERED.
      CANCELLED if it was stopped before payment, and REFUNDED once the money went back.
    type: string
    enum: [PENDING, PAID, SHIPPED, DELIVERED, CANCELLED, REFUNDED]
  amount:
    description: The total, in the smallest unit of the currency.
    type: integer
    minimum: 0
  currency:
    description: The ISO 4217 code, such as VND.
    type: string
    pattern: ^[A-Z]{3}$
  logistics:
    description: Present when it was asked for and the order has been shipped.
    type: object
    properties:
      carrier:
        description: The company that carries the parcel.
        type: string
      trackingNumber:
        description: What the customer enters on the carrier's site.
        type: string
      lastEvent:
        description: The latest scan, in the carrier's words.
        type: string
    required: [carrier, trackingNumber, lastEvent]
    additionalProperties: false
required: [orderId, status, amount, currency]
additionalProperties: false
examples:
  - orderId: O202605070001
    status: SHIPPED
    amount: 459000
    currency: VND
    logistics: {carrier: Example Post, trackingNumber: EP0012345678, lastEvent: Left the Hà Nội depot}

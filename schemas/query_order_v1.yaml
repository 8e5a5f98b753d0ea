description: Look up one of the customer's orders. Call it only when the customer gives an order number.
x-stipule:
  kind: tool
  risk: medium
  returns: order_view_v1
  counterexamples:
    - {schemaVersion: query_order_v1, orderId: "12345", includeLogistics: true}
    - {schemaVersion: query_order_v1, orderId: O202605070001, includeLogistics: "true"}
    # Who is asking comes from the server, never from the model.
    - {schemaVersion: query_order_v1, orderId: O202605070001, includeLogistics: true, userId: u-1}
type: object
properties:
  schemaVersion:
    type: string
    const: query_order_v1
  orderId:
    $ref: _common.yaml#/$defs/orderId
  includeLogistics:
    description: True when the customer asks where the parcel is or when it will come, and otherwise false.
    type: boolean
required: [schemaVersion, orderId, includeLogistics]
additionalProperties: false
examples:
  - {schemaVersion: query_order_v1, orderId: O202605070001, includeLogistics: true}

description: Classify one customer support ticket, so that it reaches the right queue.
x-stipule:
  counterexamples:  # The gate checks that these are rejected, and that `examples` are accepted.
    - {schemaVersion: $id, category: SHIPPING, priority: LOW, confidence: 0.9, reason: Late}
type: object
properties:
  schemaVersion: {type: string, const: $id}
  category:
    description: >-
      PAYMENT for charges and invoices. LOGISTICS for late or lost parcels. AFTER_SALE for returns and repairs.
      ACCOUNT for sign-in and profile. NEED_MORE_INFO when the ticket does not say enough to choose.
    type: string
    enum: [PAYMENT, LOGISTICS, AFTER_SALE, ACCOUNT, NEED_MORE_INFO]
  priority:
    description: HIGH when money or an account is at risk now, MEDIUM when an order is held up, and otherwise LOW.
    type: string
    enum: [LOW, MEDIUM, HIGH]
  confidence:
    description: How sure the category is, from 0 (a guess) to 1 (the ticket states it outright).
    type: number
    minimum: 0
    maximum: 1
  reason:
    description: One short sentence for the support agent, with no personal data.
    type: string
    maxLength: 80
required: [schemaVersion, category, priority, confidence, reason]
additionalProperties: false
examples:
  - {schemaVersion: $id, category: PAYMENT, priority: HIGH, confidence: 0.93, reason: Charged twice}

description: Classify one customer support ticket, so that it reaches the right queue.
x-stipule:
  counterexamples:
    # A category that the router does not know.
    - {schemaVersion: ticket_classification_v1, category: SHIPPING, priority: LOW, confidence: 0.9, reason: Late}
    # A number written as text.
    - {schemaVersion: ticket_classification_v1, category: PAYMENT, priority: HIGH, confidence: "0.8", reason: Paid twice}
    # A percentage in place of a fraction.
    - {schemaVersion: ticket_classification_v1, category: PAYMENT, priority: HIGH, confidence: 80, reason: Paid twice}
type: object
properties:
  schemaVersion:
    type: string
    const: ticket_classification_v1
  category:
    description: >-
      PAYMENT for charges, failed payments and invoices. LOGISTICS for late, lost or misdelivered parcels.
      AFTER_SALE for returns, refunds, repairs and warranty. ACCOUNT for sign-in, profile and security.
      NEED_MORE_INFO when the ticket does not say enough to choose; never guess.
    type: string
    enum: [PAYMENT, LOGISTICS, AFTER_SALE, ACCOUNT, NEED_MORE_INFO]
  priority:
    description: >-
      HIGH when money or an account is at risk now. MEDIUM when an order is held up.
      LOW for questions and anything that can wait a day.
    type: string
    enum: [LOW, MEDIUM, HIGH]
  confidence:
    description: How sure the category is, from 0 (a guess) to 1 (the ticket states it outright).
    type: number
    minimum: 0
    maximum: 1
  reason:
    description: One short sentence for the support agent, in the customer's language, with no personal data.
    type: string
    maxLength: 80
required: [schemaVersion, category, priority, confidence, reason]
additionalProperties: false
examples:
  - schemaVersion: ticket_classification_v1
    category: PAYMENT
    priority: HIGH
    confidence: 0.93
    reason: Khách bị trừ tiền hai lần cho cùng một đơn hàng
  - schemaVersion: ticket_classification_v1
    category: NEED_MORE_INFO
    priority: LOW
    confidence: 0.2
    reason: The message says only "please help"

description: Classify one customer support ticket, so that it reaches the right queue.
x-stipule:
  counterexamples:
    # The category that RETURN and WARRANTY replace.
    - schemaVersion: ticket_classification_v2
      category: AFTER_SALE
      priority: LOW
      confidence: 0.9
      reason: Wants to send the kettle back
      needManualReview: false
    # No word on manual review.
    - {schemaVersion: ticket_classification_v2, category: RETURN, priority: LOW, confidence: 0.9, reason: Wrong size}
type: object
properties:
  schemaVersion:
    type: string
    const: ticket_classification_v2
  category:
    description: >-
      PAYMENT for charges, failed payments and invoices. LOGISTICS for late, lost or misdelivered parcels.
      RETURN for sending goods back and refunds. WARRANTY for repairs and faults after use.
      ACCOUNT for sign-in, profile and security.
      NEED_MORE_INFO when the ticket does not say enough to choose; never guess.
    type: string
    enum: [PAYMENT, LOGISTICS, RETURN, WARRANTY, ACCOUNT, NEED_MORE_INFO]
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
  needManualReview:
    description: True when a person must read the ticket first, as with legal threats, fraud or a confidence below 0.5.
    type: boolean
required: [schemaVersion, category, priority, confidence, reason, needManualReview]
additionalProperties: false
examples:
  - schemaVersion: ticket_classification_v2
    category: PAYMENT
    priority: HIGH
    confidence: 0.93
    reason: Khách bị trừ tiền hai lần cho cùng một đơn hàng
    needManualReview: false
  - schemaVersion: ticket_classification_v2
    category: NEED_MORE_INFO
    priority: LOW
    confidence: 0.2
    reason: The message says only "please help"
    needManualReview: true

$defs:
  orderId:
    description: The order number exactly as the customer gave it, the letter O and then 12 to 20 digits.
    type: string
    pattern: ^O[0-9]{12,20}$

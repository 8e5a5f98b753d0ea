"""An order contract, and a hand-written validator for it in which one fault at a time can be planted."""

import re
from datetime import date
from decimal import Decimal

CONTRACT = """\
type: object
properties:
  orderId: {type: string, pattern: '^O\\d{12,20}$'}
  status: {type: string, enum: [OPEN, PAID, SENT]}
  quantity:
    type: integer
    minimum: 1
    maximum: 99
  price: {type: number, exclusiveMinimum: 0, multipleOf: 0.01}
  gift: {type: boolean}
  note: {anyOf: [{type: string, maxLength: 20}, {type: "null"}]}
  due: {type: string, format: date}
  tags: {type: array, items: {type: string, minLength: 2}, maxItems: 3, uniqueItems: true}
  address:
    type: object
    properties:
      city: {type: string}
      floor: {type: integer, minimum: 0}
      kind: {enum: [home, office]}
    required: [city, floor, kind]
    additionalProperties: false
required: [orderId, status, quantity, price, gift]
additionalProperties: false
"""


def is_date(text):
    try:
        return bool(re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and date.fromisoformat(text))
    except ValueError:
        return False


def is_tags(x):
    texts = isinstance(x, list) and all(isinstance(tag, str) and len(tag) >= 2 for tag in x)
    return texts and len(x) <= 3 and len(set(x)) == len(x)


def is_address(x, floor=0, kinds=("home", "office")):
    return (
        isinstance(x, dict)
        and x.keys() == {"city", "floor", "kind"}
        and isinstance(x["city"], str)
        and type(x["floor"]) is int
        and x["floor"] >= floor
        and x["kind"] in kinds
    )


CHECKS = {
    "orderId": lambda x: isinstance(x, str) and re.fullmatch("O[0-9]{12,20}", x),
    "status": lambda x: x in ("OPEN", "PAID", "SENT"),
    "quantity": lambda x: type(x) is int and 1 <= x <= 99,
    "price": lambda x: type(x) in (int, float) and x > 0 and not Decimal(str(x)) % Decimal("0.01"),
    "gift": lambda x: isinstance(x, bool),
    "note": lambda x: x is None or (isinstance(x, str) and len(x) <= 20),
    "due": lambda x: isinstance(x, str) and is_date(x),
    "tags": is_tags,
    "address": is_address,
}
REQUIRED = {"orderId", "status", "quantity", "price", "gift"}


def validator(required=REQUIRED, closed=True, **planted):
    checks = CHECKS | planted

    def is_valid(order):
        if not isinstance(order, dict) or not required <= order.keys():
            return False
        return all(checks[key](part) if key in checks else not closed for key, part in order.items())

    return is_valid


right = validator()
loose = validator(quantity=lambda x: type(x) is int and 1 <= x <= 100)
strict = validator(quantity=lambda x: type(x) is int and 1 <= x < 99)

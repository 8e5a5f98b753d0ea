"""Contracts whose compiled form differs from the written one: an optional field, a map, and a bound."""

TICKET = {
    "type": "object",
    "properties": {
        "priority": {"type": "string", "enum": ["LOW", "HIGH"]},
        "note": {"type": "string", "maxLength": 10},
        "counts": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 0}},
    },
    "required": ["priority"],
    "additionalProperties": False,
}
GOOD = {"priority": "HIGH", "counts": {"late": 2}}

LOOKUP = {
    "description": "Look up an order.",
    "x-stipule": {"kind": "tool", "risk": "low"},
    "type": "object",
    "properties": {"order": {"type": "string", "pattern": "^O[0-9]+$"}, "verbose": {"type": "boolean"}},
    "required": ["order"],
    "additionalProperties": False,
}
REFUND = {
    "x-stipule": {"kind": "tool", "risk": "high"},
    "type": "object",
    "properties": {"order": {"type": "string"}, "amount": {"type": "integer", "minimum": 1}},
    "required": ["order", "amount"],
    "additionalProperties": False,
}

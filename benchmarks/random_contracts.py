"""Seeded random contracts that mix everything compiling has to rewrite, each with valid values."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

from stipule import Contract

NAMES = ("id", "value", "key", "kind", "a b", "tên", "2nd", "option_1", "item_1", "additional_properties", "$top")
FREE_VALUES = (None, True, 0, -1.5, "", "null", '"x"', "[]", [], [None, "a"], {}, {"value": None}, {"key": "a"})
LEAVES = (
    ({"type": "string"}, ("", "null", "{}", 'say "hi"\n', "đơn")),
    ({"type": "string", "minLength": 2, "maxLength": 4}, ("ab", "abcd")),
    ({"type": "string", "pattern": "^[a-z]+$"}, ("a", "xyz")),
    ({"type": "string", "pattern": "b"}, ("b", "abc")),
    ({"type": "string", "pattern": "^(?!x)"}, ("a", "")),
    ({"type": "string", "format": "date"}, ("2027-01-02",)),
    ({"type": "string", "format": "uri"}, ("https://example.com/a",)),
    ({"type": "integer", "exclusiveMinimum": 0, "maximum": 9}, (1, 9)),
    ({"type": "number", "multipleOf": 0.25}, (0.5, 3)),
    ({"type": "boolean"}, (True, False)),
    ({"type": "null"}, (None,)),
    ({"type": ["string", "integer", "null"]}, ("1", 1, None)),
    ({"type": ["string", "null"], "description": "Null clears it."}, ("a", None)),
    ({"const": "tag"}, ("tag",)),
    ({"const": True}, (True,)),
    ({"enum": [1, 2]}, (1, 2)),
    ({"enum": ["1", 1, None, True]}, ("1", 1, None, True)),
    ({"enum": ['5"', "a"]}, ('5"', "a")),
    ({"enum": [[1], {"a": "b"}, "[1]"]}, ([1], {"a": "b"}, "[1]")),
    ({"minLength": 1}, ("a", 1, None, [])),
    ({"type": "object"}, ({}, {"a": {"b": None}})),
    ({"type": "array"}, ([], [1, "a", None])),
    ({}, FREE_VALUES),
)


class Drawn(NamedTuple):
    schema: Any
    value: Callable[[int], Any]
    """Draws a value that is likely to be valid, given the number of references that it may still follow."""


def cases(count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Each has an `id`, a `kind`, a `schema` and valid `samples`, which use declared keys only."""
    for number in range(seed, seed + count):
        maker = _Maker(Random(number))
        kind = maker.random.choice(("tool", "response"))
        root = maker.record(3) if kind == "tool" else maker.any(3)
        schema = root.schema | ({"$defs": maker.definitions} if maker.definitions else {})
        contract = Contract.from_schema(schema)
        samples = [value for value in (root.value(5) for _ in range(6)) if contract.validate(value).ok]
        if samples:
            yield {"id": f"random/{number}", "kind": kind, "schema": schema, "samples": samples}


class _Maker:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.definitions: dict[str, Any] = {}

    def any(self, depth: int) -> Drawn:
        if depth <= 0 or self.random.random() < 0.25:
            schema, values = self.random.choice(LEAVES)
            return Drawn(schema, lambda _: self.random.choice(values))
        makers = (self.record, self.record, self.array, self.tuple, self.map, self.union, self.union, self.tagged)
        return self.random.choice((*makers, self.extended, self.conditional, self.reference, self.tree))(depth)

    def record(self, depth: int, others: bool = True) -> Drawn:
        random = self.random
        fields = {name: self.any(depth - 1) for name in random.sample(NAMES, random.randint(1, 4))}
        required = [name for name in fields if random.random() < 0.5]
        properties = {name: field.schema for name, field in fields.items()}
        schema = {"type": "object", "properties": properties, "required": required}
        extra = self.any(0) if others and random.random() < 0.2 else None
        if extra or (others and random.random() < 0.5):
            schema["additionalProperties"] = extra.schema if extra else False

        def value(fuel: int) -> Any:
            drawn = {
                name: each.value(fuel) for name, each in fields.items() if name in required or random.random() < 0.6
            }
            key = random.choice(NAMES)
            return ({key: extra.value(fuel)} if extra and key not in fields else {}) | drawn

        return Drawn(schema, value)

    def array(self, depth: int) -> Drawn:
        item = self.any(depth - 1)
        bounds = self.random.choice(({}, {"minItems": 2}, {"maxItems": 2}, {"uniqueItems": True}))
        return Drawn(
            {"type": "array", "items": item.schema, **bounds},
            lambda fuel: [item.value(fuel) for _ in range(self.random.randint(0, 2))],
        )

    def tuple(self, depth: int) -> Drawn:
        items = [self.any(depth - 1) for _ in range(3)]
        rest = self.random.choice((False, items[2].schema))
        schema = {"type": "array", "prefixItems": [each.schema for each in items[:2]], "items": rest}
        schema["minItems"] = self.random.randint(0, 2)
        return Drawn(schema, lambda fuel: [each.value(fuel) for each in items[: self.random.randint(0, 3)]])

    def map(self, depth: int) -> Drawn:
        item = self.any(depth - 1)
        keywords = self.random.choice(
            (
                {"additionalProperties": item.schema},
                {"additionalProperties": item.schema, "propertyNames": {"maxLength": 5}, "minProperties": 1},
                {"patternProperties": {"^k": item.schema}, "additionalProperties": False},
                {"patternProperties": {"^k": item.schema}},
            )
        )
        keys = ("key", "k", "value")
        return Drawn(
            {"type": "object", **keywords},
            lambda fuel: {key: item.value(fuel) for key in self.random.sample(keys, self.random.randint(0, 2))},
        )

    def union(self, depth: int, branches: list[Drawn] | None = None) -> Drawn:
        branches = branches or [self.any(depth - 1) for _ in range(self.random.randint(2, 3))]
        schema = {self.random.choice(("anyOf", "oneOf")): [each.schema for each in branches]}
        return Drawn(schema, lambda fuel: self.random.choice(branches).value(fuel))

    def tagged(self, depth: int) -> Drawn:
        def branch(tag: str) -> Drawn:
            schema, value = self.record(depth - 1)
            schema["properties"] = {"tag": {"const": tag}} | schema["properties"]
            schema["required"] = ["tag", *schema["required"]]
            return Drawn(schema, lambda fuel: value(fuel) | {"tag": tag})

        return self.union(depth, [branch("a"), branch("b")])

    def extended(self, depth: int) -> Drawn:
        inherited, more = self.record(depth - 1, others=False), self.record(depth - 1, others=False)
        # A property of both is described in one and required in either, so that they cannot contradict each other.
        more.schema["properties"] |= {
            name: True for name in inherited.schema["properties"] if name in more.schema["properties"]
        }
        base = self.define(inherited)
        schema = self.random.choice(({"allOf": [base.schema, more.schema]}, base.schema | more.schema))
        closing = self.random.choice(({}, {"unevaluatedProperties": False}))
        return Drawn(schema | closing, lambda fuel: more.value(fuel) | base.value(fuel))

    def conditional(self, depth: int) -> Drawn:
        (schema, value), detail = self.record(depth, others=False), self.any(0)
        first = next(iter(schema["properties"]))
        then = {"properties": {"detail": detail.schema}, "required": ["detail"]}
        condition = self.random.choice(
            ({"if": {"required": [first]}, "then": then}, {"dependentSchemas": {first: then}})
        )
        return Drawn(schema | condition, lambda fuel: value(fuel) | {"detail": detail.value(fuel)})

    def reference(self, depth: int) -> Drawn:
        schema, value = self.define(self.any(depth - 1))
        return Drawn(schema | self.random.choice(({}, {"description": "Shared."})), value)

    def tree(self, depth: int) -> Drawn:
        leaf = self.any(depth - 1)
        ref = self.define(Drawn({}, leaf.value)).schema
        link, wrap = self.random.choice(
            (
                ({"type": "array", "items": ref}, lambda child: [child] if child else []),
                ({"anyOf": [ref, {"type": "null"}]}, lambda child: child),
                ({"type": "object", "additionalProperties": ref}, lambda child: {"k": child} if child else {}),
            )
        )
        node = {"type": "object", "properties": {"leaf": leaf.schema, "next": link}, "required": ["next"]}
        self.definitions[ref["$ref"].rpartition("/")[2]] = node

        def value(fuel: int) -> Any:
            goes_on = fuel > 0 and self.random.random() < 0.8
            return {"next": wrap(value(fuel - 1) if goes_on else None), "leaf": leaf.value(0)}

        return Drawn(ref, value)

    def define(self, drawn: Drawn) -> Drawn:
        name = f"part{len(self.definitions)}"
        self.definitions[name] = drawn.schema
        return Drawn({"$ref": f"#/$defs/{name}"}, drawn.value)

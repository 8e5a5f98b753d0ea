"""Random valid values. Each part is checked by the engine, and a built one takes the place of a part that fails."""

from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st

from stipule.fuzz import scalars
from stipule.fuzz.constraints import APPLIES_TO
from stipule.fuzz.maker import Maker
from stipule.schema.normal import definition
from stipule.schema.walk import Json, JsonSchema, Node, types_of, without

MAX_DRAWN_PARTS = 60
"""Parts of one value that are drawn at random. Further ones take their simplest form, which also ends recursion."""
MAX_DRAWN_DEPTH = 12

_TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
_MAX_SPARE_ITEMS = 4
_MAX_OPTIONAL = 12
_MAX_MERGES = 50
_KEYS: Node = {"type": "string", "minLength": 1, "maxLength": 6}
_SCALAR_KEYWORDS = [keyword for keyword, kind in APPLIES_TO.items() if kind in ("number", "string")]


class Drawer:
    """What the draws for one contract share."""

    def __init__(self, maker: Maker, pedantic: bool) -> None:
        self.maker, self.pedantic = maker, pedantic
        self._simplest: dict[int, tuple[JsonSchema, list[Json]]] = {}
        self._scalars: dict[tuple[Any, ...], st.SearchStrategy[Json]] = {}

    def draw(self, draw: st.DrawFn, schema: JsonSchema) -> list[Json]:
        """One value that meets the schema, or none."""
        return _Drawing(self, draw).value(schema, 0)

    def simplest(self, schema: JsonSchema) -> list[Json]:
        if id(schema) not in self._simplest:
            self._simplest[id(schema)] = schema, self.maker.build(schema)  # Holding it keeps its id in use.
        return self._simplest[id(schema)][1]

    def scalars(self, node: Node, kind: str) -> st.SearchStrategy[Json]:
        key = (kind, *map(node.get, _SCALAR_KEYWORDS))
        if key not in self._scalars:
            is_text = kind == "string"
            made = scalars.strings(node, self.pedantic) if is_text else scalars.numbers(node, kind, self.pedantic)
            self._scalars[key] = made
        return self._scalars[key]


class _Drawing:
    def __init__(self, drawer: Drawer, draw: st.DrawFn) -> None:
        self.drawer, self.maker, self.draw = drawer, drawer.maker, draw
        self.parts_left = MAX_DRAWN_PARTS

    def value(self, schema: JsonSchema, depth: int) -> list[Json]:
        for _ in range(2):
            if self.parts_left <= 0 or depth > MAX_DRAWN_DEPTH or schema is False:
                break
            self.parts_left -= 1
            guess = self.guess(self.flattened(schema), depth + 1)
            if self.maker.accepts(schema, guess):
                return [guess]
        return self.drawer.simplest(schema)

    def pick(self, options: list[Any] | tuple[Any, ...]) -> Any:
        return options[self.draw(st.integers(0, len(options) - 1))] if len(options) > 1 else options[0]

    def flattened(self, schema: JsonSchema) -> Node:
        """Roughly one way through the references, unions and conditions, as one node."""
        flat: Node = {}
        waiting = [schema]
        for node in waiting:
            if not isinstance(node, dict) or len(waiting) > _MAX_MERGES:
                continue
            waiting += [definition(self.maker.root, node["$ref"])] if "$ref" in node else []
            waiting += node.get("allOf", [])
            waiting += [self.pick(node[keyword]) for keyword in ("anyOf", "oneOf") if keyword in node]
            if "if" in node:
                waiting += self.pick([[node.get("else", True)], [node["if"], node.get("then", True)]])
            flat = _merged(flat, node) if flat else node
        return flat

    def guess(self, node: Node, depth: int) -> Json:
        if "const" in node:
            return node["const"]
        if node.get("enum"):
            return self.pick(node["enum"])
        implied = [kind for kind in _TYPES if any(APPLIES_TO.get(keyword) == kind for keyword in node)]
        kind = self.pick(types_of(node) or implied or (_TYPES if depth < 4 else _TYPES[:5]))
        containers: dict[str, Callable[[Node, int], Json]] = {"array": self.array, "object": self.object}
        if kind in containers:
            return containers[kind](node, depth)
        if kind == "null":
            return None
        return self.draw(st.booleans() if kind == "boolean" else self.drawer.scalars(node, kind))

    def array(self, node: Node, depth: int) -> Json:
        prefix: list[JsonSchema] = node.get("prefixItems", [])
        rest: Json = node.get("items", node.get("unevaluatedItems", True))
        least = int(node.get("minItems", 0))
        most = min(max(least, len(prefix)) + (0 if rest is False else _MAX_SPARE_ITEMS), node.get("maxItems", 2**53))
        schemas = [*prefix, *[rest] * int(most)][: self.draw(st.integers(least, max(least, int(most))))]
        if "contains" in node:
            count = min(int(node.get("minContains", 1)), MAX_DRAWN_PARTS)
            schemas[len(prefix) : len(prefix) + count] = [{"allOf": [rest, node["contains"]]}] * count
        return [item for schema in schemas for item in self.value(schema, depth)]

    def object(self, node: Node, depth: int) -> Json:
        listed: Node = node.get("properties", {})
        names = dict.fromkeys(node.get("required", ()))
        optional = [name for name in listed if name not in names]
        if len(optional) > _MAX_OPTIONAL:
            optional = [self.pick(optional) for _ in range(_MAX_OPTIONAL)]
        names |= dict.fromkeys(name for name in optional if self.draw(st.booleans()))
        for trigger, needs in node.get("dependentRequired", {}).items():
            names |= dict.fromkeys(needs if trigger in names else ())
        rest: Json = node.get("additionalProperties", node.get("unevaluatedProperties", True))
        schemas: Node = {name: listed.get(name, rest) for name in (*filter(names.__contains__, listed), *names)}
        kinds_of_key = [({"pattern": source}, child) for source, child in node.get("patternProperties", {}).items()]
        kinds_of_key += [] if rest is False else [(node.get("propertyNames", _KEYS), rest)]
        for _ in range(self.pick((0, 0, 0, 1) if listed else (0, 1, 2, 3)) if kinds_of_key else 0):
            name_schema, child = self.pick(kinds_of_key)
            for key in self.value({"type": "string", "allOf": [name_schema]}, depth):
                schemas.setdefault(key, listed.get(key, child))
        return {name: part for name, schema in schemas.items() for part in self.value(schema, depth)}


def _merged(flat: Node, node: Node) -> Node:
    merged = flat | without(node, "properties")
    merged["required"] = [*flat.get("required", ()), *node.get("required", ())]
    if "properties" in node:
        earlier = flat.get("properties", {})
        both = {
            name: {"allOf": [earlier[name], child]} for name, child in node["properties"].items() if name in earlier
        }
        merged["properties"] = earlier | node["properties"] | both
    return merged if merged["required"] else without(merged, "required")

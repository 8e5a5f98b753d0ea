"""Constraints in plain words, for the descriptions that a model reads and the losses that people read."""

import json

from stipule.schema.drafts import CONSTRAINTS
from stipule.schema.normal import definition
from stipule.schema.walk import Json, JsonSchema, Node, map_children, types_of, walk
from stipule.vendors.compile.forms.base import compact

MAX_QUOTED_SCHEMA = 4_000
"""The most characters of schema that a description quotes."""

_FIXED = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be greater than {}",
    "exclusiveMaximum": "be less than {}",
    "multipleOf": "be a multiple of {}",
    "const": "be {}",
}
_COUNTED = {
    "minLength": ("at least", "character"),
    "maxLength": ("at most", "character"),
    "minItems": ("at least", "item"),
    "maxItems": ("at most", "item"),
    "minProperties": ("at least", "key"),
    "maxProperties": ("at most", "key"),
}
_QUANTIFIERS = {"anyOf": "at least one", "oneOf": "exactly one", "allOf": "all"}
_COMPANIONS = frozenset({"then", "else", "minContains", "maxContains"})
_TYPES = {"object": "an object", "array": "an array", "integer": "an integer", "null": "null"}


def sentence(keyword: str, node: Node, root: JsonSchema) -> str:
    """What `keyword` of `node` asks, as in "Must have at most 80 characters." `root` holds the definitions."""
    return f"Must {_Speaker(root).demand(keyword, node)}."


def quoted_schema(node: JsonSchema, root: JsonSchema) -> str | None:
    """`node` with the definitions that it uses, as JSON text. None where that is long even without annotations."""
    for prepare in (_as_it_is, _bare):
        used = {"": prepare(node)}
        waiting, length = [used[""]], 0
        while waiting and (length := length + len(compact(waiting[-1]))) <= MAX_QUOTED_SCHEMA:
            for _, each in walk(waiting.pop()):
                if (ref := each.get("$ref")) and ref not in used:
                    used[ref] = prepare(definition(root, ref))
                    waiting.append(used[ref])
        if not waiting:
            where = "".join(f", where {ref} is {compact(each)}" for ref, each in used.items() if ref)
            return compact(used[""]) + where
    return None


def literal(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def _as_it_is(node: JsonSchema) -> JsonSchema:
    return node if isinstance(node, bool) else {keyword: held for keyword, held in node.items() if keyword != "$defs"}


def _bare(node: JsonSchema) -> JsonSchema:
    if isinstance(node, bool):
        return node
    constraints = {keyword: held for keyword, held in node.items() if keyword in CONSTRAINTS}
    return map_children(constraints, lambda _keyword, _step, child: _bare(child))


class _Speaker:
    """Each phrase follows "must"."""

    def __init__(self, root: JsonSchema) -> None:
        self.root = root
        self.refs_left = 8

    def phrase(self, node: JsonSchema) -> str:
        if isinstance(node, bool):
            return "be anything" if node else "be absent"
        keywords = [keyword for keyword in node if keyword in CONSTRAINTS and keyword not in _COMPANIONS]
        if "properties" in node and set(node.get("required", ())) <= node["properties"].keys():
            keywords = [keyword for keyword in keywords if keyword != "required"]
        return " and ".join(filter(None, (self.demand(keyword, node) for keyword in keywords))) or "be anything"

    def demand(self, keyword: str, node: Node) -> str:
        value = node[keyword]
        if keyword in _FIXED:
            return _FIXED[keyword].format(literal(value))
        if keyword in _COUNTED:
            bound, noun = _COUNTED[keyword]
            return f"have {bound} {_count(value, noun)}"
        if keyword in _QUANTIFIERS:
            return f"meet {_QUANTIFIERS[keyword]} of these: " + "; ".join(map(self.aside, value))
        match keyword:
            case "type":
                return "be " + " or ".join(_TYPES.get(name, f"a {name}") for name in types_of(node))
            case "enum":
                return f"be one of {_listing(value)}"
            case "pattern":
                return f"match the regular expression `{value}`"
            case "format":
                return f"be in the format `{value}`"
            case "uniqueItems":
                return "have no item twice" if value else ""
            case "required":
                return f"have {_listing(value)}" if value else ""
            case "$ref":
                self.refs_left -= 1
                return self.phrase(definition(self.root, value)) if self.refs_left > 0 else f"follow {value}"
            case "not":
                return f"not {self.aside(value)}"
            case "if":
                condition = self.aside(value)
                cases = (("then", "if it does"), ("else", "unless it does"))
                demands = [f"{self.aside(node[case])} {link} {condition}" for case, link in cases if case in node]
                return ", and must ".join(demands)
            case "dependentRequired":
                return ", and ".join(f"have {_listing(needs)} if it has {literal(key)}" for key, needs in value.items())
            case "dependentSchemas":
                return ", and ".join(f"{self.aside(each)} if it has {literal(key)}" for key, each in value.items())
            case "contains":
                most = f" and at most {node['maxContains']}" if "maxContains" in node else ""
                return f"have at least {_count(node.get('minContains', 1), 'item')}{most} that {self.must(value)}"
        return self.demand_of_parts(keyword, node)

    def demand_of_parts(self, keyword: str, node: Node) -> str:
        value = node[keyword]
        match keyword:
            case "properties":
                required = node.get("required", ())
                return " and ".join(
                    f"have {literal(name)}{'' if name in required else ', if at all,'} such that it {self.must(each)}"
                    for name, each in value.items()
                )
            case "patternProperties":
                demands = [
                    f"a value that {self.must(each)} under each key matching `{key}`" for key, each in value.items()
                ]
                closed = ", and no other undeclared key" if node.get("additionalProperties") is False else ""
                return f"have {', and '.join(demands)}{closed}"
            case "propertyNames":
                return f"have keys that {self.must(value)}"
            case "prefixItems":
                return "start with items that in turn must " + "; ".join(map(self.aside, value))
            case "items" if "prefixItems" not in node:
                return f"have items that {self.must(value)}"
        things = "items" if keyword in ("items", "unevaluatedItems") else "keys"
        return f"have no other {things}" if value is False else f"hold in other {things} what {self.must(value)}"

    def must(self, node: JsonSchema) -> str:
        return f"must {self.aside(node)}"

    def aside(self, node: JsonSchema) -> str:
        text = self.phrase(node)
        return f"({text})" if " and " in text or ";" in text else text


def _count(number: float, noun: str) -> str:
    return f"{int(number)} {noun}{'' if number == 1 else 's'}"


def _listing(values: list[Json]) -> str:
    return ", ".join(map(literal, values))

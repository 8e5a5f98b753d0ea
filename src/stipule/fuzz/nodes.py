"""Small questions about a schema node, and changed copies of one."""

from stipule.schema.walk import JsonSchema, Node, map_children, types_of
from stipule.values.terms import exact


def allows_type(node: Node, name: str) -> bool:
    declared = types_of(node)
    return not declared or name in declared or (name == "number" and "integer" in declared)


def unused_key(node: Node) -> str:
    key = "extra"
    while key in node.get("properties", ()):
        key += "_"
    return key


def requiring(node: Node, *names: str) -> Node:
    return node | {"type": "object", "required": list(dict.fromkeys((*node.get("required", ()), *names)))}


def also(node: Node, *schemas: JsonSchema) -> Node:
    """`node` with more to meet. They stand inside it, where `unevaluatedProperties` sees them."""
    return node | {"allOf": [*node.get("allOf", ()), *schemas]}


def roomy(schema: JsonSchema) -> JsonSchema:
    """The schema narrowed to values that touch no boundary, where there is room: none is zero, empty or at a limit."""
    if not isinstance(schema, dict):
        return schema
    node = map_children(schema, lambda keyword, _, child: child if keyword in ("not", "if") else roomy(child))
    declared = types_of(node)
    if "enum" in node or "const" in node:
        return node
    for kind, unit in (("string", "Length"), ("array", "Items")):
        least = node.get(f"min{unit}", 0)
        if kind in declared and least < node.get(f"max{unit}", least + 1) and node.get("items") is not False:
            node[f"min{unit}"] = least + 1
    if "number" in declared or "integer" in declared:
        low, high = node.get("minimum", node.get("exclusiveMinimum")), node.get("maximum", node.get("exclusiveMaximum"))
        step = node.get("multipleOf", 1 if "integer" in declared else 0)
        if low is None or high is None or exact(high) - exact(low) > 2 * exact(step):
            is_positive = (low is None or low < 0) and (high is None or high > step)
            bounds = {"exclusiveMinimum": 0 if is_positive else low, "exclusiveMaximum": high}
            node |= {keyword: bound for keyword, bound in bounds.items() if bound is not None}
    return node

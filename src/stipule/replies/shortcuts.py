"""Facts about a schema that let `parse` leave out a check, because a valid value proves it already."""

from stipule.schema.normal import definition
from stipule.schema.walk import JsonSchema, types_of

_MOST_STEPS = 60
_MOST_COUNTED_PARTS = 100


def refuses_infinity(normal: JsonSchema) -> bool:
    """True only if every place in an accepted value has a `type`, or listed values. Infinity has no type."""
    verdicts: dict[str, bool] = {"#": True}

    def refuses(node: JsonSchema, steps: int) -> bool:
        if isinstance(node, bool) or steps > _MOST_STEPS:
            return node is False
        if "const" in node or "enum" in node:
            return not any(isinstance(each, (dict, list)) for each in node.get("enum", [node.get("const")]))

        def all_refuse(parts: list[JsonSchema]) -> bool:
            return all(refuses(part, steps + 1) for part in parts)

        if types := types_of(node):
            parts = []
            if "object" in types:
                parts += [node.get("additionalProperties", True), *node.get("properties", {}).values()]
                parts += node.get("patternProperties", {}).values()
            if "array" in types:
                parts += [node.get("items", True), *node.get("prefixItems", ())]
            return all_refuse(parts)
        if ref := node.get("$ref"):
            # Every part must pass, so a reference that is being judged already may count as passed.
            if ref not in verdicts:
                verdicts[ref] = True
                verdicts[ref] = refuses(definition(normal, ref), steps + 1)
            return verdicts[ref]
        return all_refuse(node.get("anyOf") or node.get("oneOf") or node.get("allOf") or [True])

    return refuses(normal, 0)


def fixed_strings(normal: JsonSchema) -> int:
    """How many strings, keys included, every valid value holds. 0 if that varies.

    A text that gives a valid value with just twice as many quotation marks has none to spare for a repeated key.
    """
    strings, waiting = 0, [normal]
    for node in waiting:
        if isinstance(node, bool) or len(waiting) > _MOST_COUNTED_PARTS:
            return 0
        types = types_of(node)
        if "$ref" in node:
            waiting.append(definition(normal, node["$ref"]))
        elif types == ("object",) and set(node.get("required", ())) == set(properties := node.get("properties", {})):
            strings += len(properties)
            waiting += properties.values()
        elif types == ("string",) or all(isinstance(each, str) for each in node.get("enum", [node.get("const")])):
            strings += 1
        elif not types or not {"number", "integer", "boolean", "null"}.issuperset(types):
            return 0
    return strings

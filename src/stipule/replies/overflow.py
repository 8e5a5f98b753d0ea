"""Whether a schema refuses infinity by itself, so that no second pass need look for 1e999."""

from stipule.schema.normal import definition
from stipule.schema.walk import JsonSchema, types_of

_MOST_STEPS = 60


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

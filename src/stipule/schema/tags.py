"""Root properties that hold one fixed string: the candidates for a version tag."""

from collections.abc import Iterator
from typing import NamedTuple

from stipule.schema.normal import definition
from stipule.schema.pointers import escape
from stipule.schema.walk import JsonSchema, Node, children


class Tag(NamedTuple):
    name: str
    value: str
    pointer: str
    """To the `const` or one-value `enum`, in the normal form."""


def version_tags(normal: JsonSchema) -> Iterator[Tag]:
    """Looks through `$ref`, `allOf` and the branches of a root union."""
    for pointer, node in _same_value(normal, normal, "", ("allOf", "anyOf", "oneOf")):
        for name, child in node.get("properties", {}).items():
            for place, part in _same_value(normal, child, f"{pointer}/properties/{escape(name)}", ("allOf",)):
                if isinstance(part.get("const"), str):
                    yield Tag(name, part["const"], f"{place}/const")
                elif len(part.get("enum", ())) == 1 and isinstance(part["enum"][0], str):
                    yield Tag(name, part["enum"][0], f"{place}/enum")


def _same_value(
    root: JsonSchema, start: JsonSchema, pointer: str, through: tuple[str, ...]
) -> Iterator[tuple[str, Node]]:
    waiting, seen = [(pointer, start)], {pointer}
    for pointer, node in waiting:
        if isinstance(node, bool):
            continue
        yield pointer, node
        if "$ref" in node and node["$ref"][1:] not in seen:
            seen.add(node["$ref"][1:])
            waiting.append((node["$ref"][1:], definition(root, node["$ref"])))
        if not node.keys().isdisjoint(through):
            waiting += [(pointer + step, child) for keyword, step, child in children(node) if keyword in through]

"""Moving deeply nested objects into `$defs`, for a target that counts depth without following `$ref`."""

from collections import deque

from stipule.schema.walk import JsonSchema, Node, map_children, types_of
from stipule.vendors.compile.names import unused


def hoist_below(schema: Node, depth: int) -> Node:
    """The same schema with no more than `depth` objects nested in one place. Values need no change."""
    waiting: deque[tuple[str, JsonSchema]] = deque(schema.get("$defs", {}).items())
    names = {name for name, _ in waiting}

    def lower(node: JsonSchema, room: int) -> JsonSchema:
        if isinstance(node, bool):
            return node
        if "object" in types_of(node):
            if room == 0:
                name = unused(f"nested_{len(names) + 1}", names)
                names.add(name)
                waiting.append((name, node))
                return {"$ref": f"#/$defs/{name}"}
            room -= 1
        return map_children(node, lambda _keyword, _step, child: lower(child, room))

    root = lower({keyword: held for keyword, held in schema.items() if keyword != "$defs"}, depth)
    assert isinstance(root, dict)
    while waiting:
        name, node = waiting.popleft()
        root.setdefault("$defs", {})[name] = lower(node, depth)
    return root

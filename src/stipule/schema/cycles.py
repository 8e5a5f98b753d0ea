"""Loops among the references of a schema in normal form."""

from graphlib import CycleError, TopologicalSorter

from stipule.schema.walk import IN_PLACE, JsonSchema, children


def idle_cycle(normal: JsonSchema) -> str | None:
    """The pointer of a `$ref` that comes back to itself without descending into the value."""
    if isinstance(normal, bool):
        return None
    homes = {"#": normal} | {f"#/$defs/{name}": node for name, node in normal.get("$defs", {}).items()}
    edges = {ref: _in_place_refs(node, ref[1:]) for ref, node in homes.items()}
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        target, source = error.args[1][:2]
        return edges[source][target]
    return None


def _in_place_refs(node: JsonSchema, pointer: str) -> dict[str, str]:
    if isinstance(node, bool):
        return {}
    refs = {node["$ref"]: f"{pointer}/$ref"} if "$ref" in node else {}
    for keyword, step, child in children(node):
        if keyword in IN_PLACE:
            refs |= _in_place_refs(child, pointer + step)
    return refs

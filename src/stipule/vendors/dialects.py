"""Whether a schema is valid in the dialect that a target reads."""

from collections.abc import Iterator

from stipule.findings import Finding
from stipule.schema import pointers
from stipule.schema.drafts import Draft, draft_of
from stipule.schema.engine.metaschema import metaschema_faults
from stipule.schema.walk import Json, JsonSchema, map_children
from stipule.vendors.profiles import Profile
from stipule.vendors.rules import MALFORMED_SCHEMA

_COUNTS = frozenset(f"{end}{what}" for end in ("min", "max") for what in ("Items", "Length", "Properties"))


def from_openapi(schema: JsonSchema) -> JsonSchema:
    """The schema without two habits of protocol buffers: types in capitals, and counts in quotes."""
    if not isinstance(schema, dict):
        return schema
    node = map_children(schema, lambda keyword, step, child: from_openapi(child))
    for keyword, held in node.items():
        if keyword == "type" and isinstance(held, str):
            node[keyword] = held.lower()
        elif keyword in _COUNTS and isinstance(held, str) and held.isdecimal() and len(held) < 20:
            node[keyword] = int(held)
    return node


def malformed(schema: JsonSchema, profile: Profile, *, well_formed: bool) -> Iterator[Finding]:
    """With `well_formed`, the schema is known to be valid in the draft that it declares."""
    declared = draft_of(schema) or Draft.V2020
    draft = Draft.V2020 if profile.dialect == "2020-12" else declared
    if well_formed and draft is declared:
        return
    faults = metaschema_faults(schema, draft)
    if profile.dialect in ("any", "openapi") and faults:
        # Such a target takes a blend of drafts, and its profile has the facts on older spellings.
        faults = [
            fault for fault in metaschema_faults(schema, Draft.V2020) if not _is_older_spelling(schema, fault.pointer)
        ]
        draft = Draft.V2020
    for fault in faults:
        way_out = fault.suggestion or f"write it as JSON Schema {draft.label}"
        yield MALFORMED_SCHEMA.finding(fault.message, pointer=fault.pointer, help=way_out, target=profile.name)


def _is_older_spelling(schema: Json, pointer: str) -> bool:
    keyword, held = pointer.rpartition("/")[2], pointers.resolve(schema, pointer)
    return (keyword, type(held)) in (("items", list), ("exclusiveMinimum", bool), ("exclusiveMaximum", bool))

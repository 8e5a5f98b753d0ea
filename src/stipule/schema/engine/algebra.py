"""The engine's experimental schema algebra, over the normal form and with formats asserted."""

from typing import Any

import jsonschema_rs
from jsonschema_rs import canonical

from stipule.schema.walk import JsonSchema

_OPTIONS: dict[str, Any] = {"draft": jsonschema_rs.Draft202012, "offline": True, "validate_formats": True}


def unsatisfiable_parts(normal: JsonSchema) -> list[str]:
    """Pointers to the subschemas that no value can meet, union branches included. A written `false` is not one."""
    try:
        dead = canonical.find_unsatisfiable(normal, **_OPTIONS)
    except ValueError:  # The algebra models less than the validator takes.
        return []
    found = {
        pointer for pointer, reason in dead.items() if not isinstance(reason, canonical.UnsatisfiableReason.Literal)
    }
    return sorted(found)

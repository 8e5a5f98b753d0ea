"""Compiling validators, always offline and with formats asserted."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import jsonschema_rs

from stipule.schema.drafts import Draft, draft_of
from stipule.schema.pointers import join
from stipule.schema.walk import Json, JsonSchema, walk

Validator: TypeAlias = jsonschema_rs.Validator

_CLASSES: dict[Draft, tuple[type[Validator], int]] = {
    Draft.V4: (jsonschema_rs.Draft4Validator, jsonschema_rs.Draft4),
    Draft.V6: (jsonschema_rs.Draft6Validator, jsonschema_rs.Draft6),
    Draft.V7: (jsonschema_rs.Draft7Validator, jsonschema_rs.Draft7),
    Draft.V2019: (jsonschema_rs.Draft201909Validator, jsonschema_rs.Draft201909),
    Draft.V2020: (jsonschema_rs.Draft202012Validator, jsonschema_rs.Draft202012),
}
_OPTIONS: dict[str, Any] = {
    "offline": True,
    "validate_formats": True,
    # The engine would take `Ann <ann@example.com>`, which is no RFC 5321 mailbox.
    "email_options": jsonschema_rs.EmailOptions(allow_display_text=False),
}
_LINEAR_REGEX = jsonschema_rs.RegexOptions()


class SchemaRefusedError(Exception):
    """The engine cannot compile this schema."""

    def __init__(self, cause: str, pointer: str = "") -> None:
        self.cause, self.pointer = cause, pointer


@cache
def known_formats(draft: Draft = Draft.V2020) -> frozenset[str]:
    return frozenset(jsonschema_rs.known_formats(_CLASSES[draft][1]))


def compile_validator(schema: JsonSchema) -> Validator:
    """A validator for a self-contained schema. Raises SchemaRefusedError."""
    draft = draft_of(schema) or Draft.V2020
    build = _CLASSES[draft][0]
    options: dict[str, Any] = {**_OPTIONS, "formats": _later_formats(draft)}
    try:
        try:
            return build(schema, pattern_options=_LINEAR_REGEX, **options)
        except jsonschema_rs.ValidationError:
            # Only lookaround and backreferences need the backtracking regex engine.
            build(schema, **options)  # Any other fault is told in the author's own words.
        from stipule.schema.engine.backtracking import KEYWORDS, guarded

        return build(guarded(schema), keywords=KEYWORDS, **options)
    except jsonschema_rs.ValidationError as error:
        raise SchemaRefusedError(error.message, join(error.instance_path)) from None
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise SchemaRefusedError(str(error)) from None


def subschema_checks(normal: JsonSchema) -> dict[str, Callable[[Json], bool]]:
    """A check for each object subschema of a normal form, by pointer. They share what they refer to."""
    compiled, options = normal, dict[str, Any](pattern_options=_LINEAR_REGEX)
    try:
        jsonschema_rs.Draft202012Validator(normal, offline=True, **options)
    except jsonschema_rs.ValidationError:
        from stipule.schema.engine.backtracking import KEYWORDS, guarded

        compiled, options = guarded(normal), {"keywords": KEYWORDS}
    validators = jsonschema_rs.validator_map_for(compiled, **_OPTIONS, **options)
    places = zip(walk(normal), walk(compiled), strict=True)
    return {pointer: validators[f"#{moved}"].is_valid for (pointer, _), (moved, _) in places}


@cache
def _later_formats(draft: Draft) -> dict[str, Callable[[str], bool]] | None:
    """`format: uuid` in a draft-7 export means what it says, though the format came later."""
    later = sorted(known_formats() - known_formats(draft))
    return {name: compile_validator({"format": name}).is_valid for name in later} or None

"""Compiling validators, always offline and with formats asserted."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import jsonschema_rs

from stipule.schema.drafts import Draft, draft_of
from stipule.schema.pointers import join, to_ref
from stipule.schema.walk import Json, JsonSchema, walk

Validator: TypeAlias = jsonschema_rs.Validator

_CLASSES: dict[Draft, tuple[type[Validator], int]] = {
    Draft.V4: (jsonschema_rs.Draft4Validator, jsonschema_rs.Draft4),
    Draft.V6: (jsonschema_rs.Draft6Validator, jsonschema_rs.Draft6),
    Draft.V7: (jsonschema_rs.Draft7Validator, jsonschema_rs.Draft7),
    Draft.V2019: (jsonschema_rs.Draft201909Validator, jsonschema_rs.Draft201909),
    Draft.V2020: (jsonschema_rs.Draft202012Validator, jsonschema_rs.Draft202012),
}
_ROOT = "urn:stipule:root"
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
    options: dict[str, Any] = {"offline": True, "validate_formats": True, "formats": _later_formats(draft)}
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


class Subschemas:
    """Verdicts for the parts of one schema in normal form, each compiled when it is asked for."""

    def __init__(self, normal: JsonSchema) -> None:
        self._options: dict[str, Any] = {"pattern_options": _LINEAR_REGEX}
        self._moved: dict[str, str] = {}
        try:
            jsonschema_rs.Draft202012Validator(normal, offline=True, **self._options)
        except jsonschema_rs.ValidationError:
            from stipule.schema.engine.backtracking import KEYWORDS, guarded

            before, normal = walk(normal), guarded(normal)
            self._moved = {old: new for (old, _), (new, _) in zip(before, walk(normal), strict=True)}
            self._options = {"keywords": KEYWORDS}
        self._options["registry"] = jsonschema_rs.Registry([(_ROOT, normal)])

    def accepts(self, pointer: str) -> Callable[[Json], bool]:
        """The check of the subschema at `pointer`, which must be an object."""
        part = {"$ref": _ROOT + to_ref(self._moved.get(pointer, pointer))}
        return jsonschema_rs.Draft202012Validator(part, offline=True, validate_formats=True, **self._options).is_valid


@cache
def _later_formats(draft: Draft) -> dict[str, Callable[[str], bool]] | None:
    """`format: uuid` in a draft-7 export means what it says, though the format came later."""
    later = sorted(known_formats() - known_formats(draft))
    return {name: compile_validator({"format": name}).is_valid for name in later} or None

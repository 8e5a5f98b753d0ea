"""The shared value builder, as fuzzing uses it."""

from functools import cached_property, lru_cache

from stipule.fuzz.nodes import roomy
from stipule.schema.model import Schema
from stipule.schema.plain import ReadError, plain_copy
from stipule.schema.walk import Json, JsonSchema
from stipule.values.builder import Values
from stipule.values.outcome import Found

_MATCHES = 10


class Maker:
    """The schemas that it is given may refer into `root`."""

    def __init__(self, model: Schema) -> None:
        self.root, self._draft = model.normal, model.draft
        self._values = Values(self.root, self._draft)
        self.accepts = self._values.accepts

    def build(self, schema: JsonSchema, *, off_boundary: bool = False) -> list[Json]:
        """The simplest value, or none. With `off_boundary`, one that touches no boundary if there is one."""
        if off_boundary:
            for value in _found(self._roomy_values, roomy(schema)):
                if self.accepts(schema, value):
                    return [value]
        return _found(self._values, schema)

    @cached_property
    def _roomy_values(self) -> Values:
        return Values(roomy(self.root), self._draft)


@lru_cache(maxsize=256)
def varied_matches(pattern: str) -> tuple[str, ...]:
    """Strings spread over a pattern's alternatives, without the rare spaces and controls that dialects differ on."""
    return tuple(filter(str.isprintable, Values(True).strings({"pattern": pattern}, _MATCHES)))


def _found(values: Values, schema: JsonSchema) -> list[Json]:
    outcome = values.find(schema)
    try:
        return [plain_copy(outcome.value)] if isinstance(outcome, Found) else []
    except ReadError:  # Too deep or too large to be a reply.
        return []

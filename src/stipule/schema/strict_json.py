"""The one strict reader of JSON from a model. Its errors say where the fault is, and never what stands there."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cache

from jiter import from_json

from stipule.schema.engine.validation import compile_validator
from stipule.schema.walk import Json

MAX_REPLY_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 200
"""The parser's own limit."""


class Flaw(Enum):
    SYNTAX = auto()
    CUT_OFF = auto()
    TRAILING = auto()
    REPEATED_KEY = auto()
    NUMBER = auto()
    ENCODING = auto()
    DEPTH = auto()


class JsonError(ValueError):
    """The text is not strict JSON. `str` gives the cause and the place."""

    def __init__(self, flaw: Flaw, cause: str, line: int = 0, column: int = 0) -> None:
        self.flaw, self.cause, self.line, self.column = flaw, cause, line, column

    def __str__(self) -> str:
        return f"{self.cause} at line {self.line}, column {self.column}" if self.line else self.cause


TOO_DEEP = Flaw.DEPTH, f"values are nested more than {MAX_DEPTH} levels deep"
NOT_FINITE = Flaw.NUMBER, "a number is NaN, infinite or too large for a float"
LONE_SURROGATE = Flaw.ENCODING, "a string holds a lone surrogate, which is not Unicode text"
REPEATED_KEY = Flaw.REPEATED_KEY, "an object has the same key twice"


def parse_json(text: str | bytes) -> Json:
    """Exactly one JSON value, with no repeated key, NaN, overflow or lone surrogate. Raises JsonError."""
    try:
        data = text.encode() if isinstance(text, str) else text
        value = from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)
    except UnicodeEncodeError:
        fault = JsonError(*LONE_SURROGATE)
    except ValueError as error:
        fault = _reworded(str(error), data)
    else:
        if finite_check()(value):
            return value
        fault = JsonError(*NOT_FINITE)
    raise fault  # Out here it has no context, which would quote the text.


@cache
def finite_check() -> Callable[[Json], bool]:
    """Whether a parsed value is free of infinity, which is how the parser reads 1e999."""
    kinds = ["string", "number", "object", "array", "boolean", "null"]
    return compile_validator({"type": kinds, "items": {"$ref": "#"}, "additionalProperties": {"$ref": "#"}}).is_valid


def _reworded(message: str, data: bytes) -> JsonError:
    cause, _, place = message.rpartition(" at line ")
    row, _, offset = place.partition(" column ")
    line, column = int(row), int(offset)
    if not data.isascii():  # The parser counts columns in bytes.
        column = len(data.split(b"\n", line)[line - 1][:column].decode(errors="replace"))
    if cause.startswith("Detected duplicate key"):
        return JsonError(*REPEATED_KEY, line, column)
    if cause.startswith("recursion limit"):
        return JsonError(*TOO_DEEP)
    if cause.startswith("EOF"):
        return JsonError(Flaw.CUT_OFF, "the text ends before the value does")
    # The parser's other causes are fixed phrases.
    return JsonError(Flaw.TRAILING if cause == "trailing characters" else Flaw.SYNTAX, cause, line, column)

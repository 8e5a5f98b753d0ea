"""JSON5, held to the same rules as JSON. The library alone would take repeated keys and NaN."""

import re

from stipule.replies.objects import as_json
from stipule.schema.strict_json import MAX_DEPTH, REPEATED_KEY, Flaw, JsonError
from stipule.schema.walk import Json

_STRING_OR_COMMENT = re.compile(
    r""""[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|//[^\n\r\u2028\u2029]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_CLEAR_ESCAPES = frozenset("\"'\\/bfnrtux\n\r\u2028\u2029")


def parse_json5(text: str) -> Json:
    """Raises JsonError."""
    import pyjson5

    # JSON5 drops the backslash of an escape that it does not know, which would change `C:\data` unseen.
    if "\\" in text and not _CLEAR_ESCAPES.issuperset(_ESCAPE.findall(text)):
        raise JsonError(Flaw.SYNTAX, "invalid escape")
    try:
        value = as_json(pyjson5.decode(text, MAX_DEPTH))
    except pyjson5.Json5DecoderException:
        raise JsonError(Flaw.SYNTAX, "the syntax is wrong") from None
    members = _members(value)
    if members != text.count(":") and members != syntax_of(text).count(":"):
        raise JsonError(*REPEATED_KEY)
    return value


def syntax_of(text: str) -> str:
    """The text without its strings and comments."""
    return _STRING_OR_COMMENT.sub("", text)


def _members(value: Json) -> int:
    if isinstance(value, dict):
        return len(value) + sum(_members(each) for each in value.values() if isinstance(each, (dict, list)))
    return sum(map(_members, value)) if isinstance(value, list) else 0

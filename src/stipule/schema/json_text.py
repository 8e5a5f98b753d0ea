"""JSON files: their value, and where each part of it stands."""

import json
import re

import jiter

from stipule.schema.plain import TOO_DEEP, Extent, ReadError, plain_copy
from stipule.schema.pointers import escape
from stipule.schema.rules import LIMIT_EXCEEDED
from stipule.schema.walk import Json

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\]]|[^\s,:{}\[\]]+')
_FAULT = re.compile(r"(.*) at line (\d+) column (\d+)", re.DOTALL)


def read_json(text: str) -> Json:
    data = text.encode()
    try:
        return plain_copy(jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True))
    except ValueError as error:
        fault = _FAULT.fullmatch(str(error))
        cause, line, column = (fault[1], int(fault[2]), int(fault[3])) if fault else (str(error), 1, 1)
        # jiter counts columns in bytes.
        offset = sum(len(each) + 1 for each in data.split(b"\n")[: line - 1]) + max(column - 1, 0)
        at = len(data[:offset].decode(errors="ignore"))
        if "recursion limit" in cause:
            raise ReadError(*TOO_DEEP, at, LIMIT_EXCEEDED) from None
        raise ReadError(f"invalid JSON: {cause}", _way_out(cause, text[at:]), at) from None


def _way_out(cause: str, rest: str) -> str:
    if "duplicate" in cause:
        return "keep one of the two"
    if "EOF" in cause:
        return "the file is empty or cut off: restore the rest"
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments: remove this one, or write the file as YAML"
    if rest.startswith("```"):
        return "remove the Markdown fence around the text"
    if rest.startswith(("NaN", "Infinity", "-Infinity")):
        return "JSON has finite numbers only"
    return "check the commas, brackets and double quotes"


def json_extents(text: str) -> dict[str, Extent]:
    """Where each value stands, by pointer, in a text that is known to be JSON."""
    extents: dict[str, Extent] = {}
    tokens = _TOKEN.finditer(text)

    def note(first: re.Match[str], pointer: str, key: tuple[int, ...] = ()) -> None:
        last = first
        if first[0] == "{":
            while (last := next(tokens))[0] != "}":
                note(next(tokens), f"{pointer}/{escape(json.loads(last[0]))}", last.span())
        elif first[0] == "[":
            index = 0
            while (last := next(tokens))[0] != "]":
                note(last, f"{pointer}/{index}")
                index += 1
        extents[pointer] = Extent(first.start(), last.end(), *key)

    note(next(tokens), "")
    return extents

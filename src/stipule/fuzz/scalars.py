"""Random numbers and strings for one node, from hypothesis-jsonschema where it is near enough. Callers check each."""

import math
import re
import warnings
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema

from stipule.fuzz.maker import varied_matches
from stipule.fuzz.probes.formats import everyday_texts
from stipule.fuzz.probes.numbers import exact, plain_number
from stipule.schema.patterns import Feature, read_pattern
from stipule.schema.walk import Json, Node

_EVERYDAY_RANGE = 10**9
_MAX_DRAWN_REPEAT = 100
_MAX_DRAWN_LENGTH = 40
# Dialects and libraries differ on control characters and rare spaces, so those are pedantic.
_EVERYDAY_CHARACTERS = "abcxyzABCZ0129 _-.,:/@'\"\\<>{}%\néệđ中😀"
_DRAWN_FORMATS = ("date", "date-time", "time", "ipv4")
_SHARED_WITH_PYTHON = {Feature.ANCHOR, Feature.LAZY_REPEAT}


def numbers(node: Node, kind: str, pedantic: bool) -> st.SearchStrategy[Json]:
    low = max((node[keyword] for keyword in ("minimum", "exclusiveMinimum") if keyword in node), default=None)
    high = min((node[keyword] for keyword in ("maximum", "exclusiveMaximum") if keyword in node), default=None)
    reach = 2**80 if pedantic else _EVERYDAY_RANGE
    low = min(0, high or 0) - reach if low is None else low
    high = max(0, low) + reach if high is None else high
    step = exact(node["multipleOf"]) if "multipleOf" in node else Fraction(1)
    first, last = math.ceil(exact(low) / step), math.floor(exact(high) / step)
    # hypothesis-jsonschema multiplies binary floats, and so misses decimal multiples.
    steps = [st.integers(first, last).map(lambda count: plain_number(count * step))] if first <= last else []
    if kind == "integer" or "multipleOf" in node or not -1e308 < low <= high < 1e308:
        return st.one_of(steps or [st.just(low)])
    return st.one_of(*steps, from_schema({"type": "number", "minimum": low, "maximum": high}))


def strings(node: Node, pedantic: bool) -> st.SearchStrategy[str]:
    if "format" in node and (everyday := everyday_texts(node["format"])):
        if node["format"] == "uuid":
            return st.uuids(version=4).map(str)
        if node["format"] in _DRAWN_FORMATS or pedantic:
            return _from_schema({"format": node["format"]})
        return st.sampled_from(everyday)
    if "pattern" in node:
        return _matches(node["pattern"], pedantic)
    least = min(int(node.get("minLength", 0)), _MAX_DRAWN_LENGTH)
    most = max(min(int(node.get("maxLength", _MAX_DRAWN_LENGTH)), _MAX_DRAWN_LENGTH), least)
    if pedantic:
        texts: st.SearchStrategy[str] = from_schema({"type": "string", "minLength": least, "maxLength": most})
    else:
        texts = st.text(_EVERYDAY_CHARACTERS, min_size=least, max_size=most)
    return texts.map(lambda text: text.ljust(int(node.get("minLength", 0)), "a"))


def _matches(source: str, pedantic: bool) -> st.SearchStrategy[str]:
    built = st.sampled_from(varied_matches(source) or [""])
    pattern = read_pattern(source)
    if not pattern.exact or pattern.features - _SHARED_WITH_PYTHON or pattern.largest_repeat > _MAX_DRAWN_REPEAT:
        return built
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(source, re.ASCII)
    except (re.error, Warning):
        return built
    if not source.isascii() or re.search(r"\\[ux]", source):
        return built
    drawn = _from_schema({"pattern": source})
    return built | (drawn if pedantic else drawn.map(lambda text: "".join(filter(str.isprintable, text))))


def _from_schema(node: Node) -> st.SearchStrategy[str]:
    """Within ASCII, Python's classes are nearly those of ECMA-262."""
    texts: st.SearchStrategy[str] = from_schema({"type": "string", **node}, codec="ascii")
    return texts

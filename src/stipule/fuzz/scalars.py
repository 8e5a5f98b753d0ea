"""Random numbers and strings for one node, from hypothesis-jsonschema where it is near enough. Callers check each."""

import math
import re
import warnings
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from hypothesis_jsonschema import from_schema

from stipule.fuzz.maker import varied_matches
from stipule.fuzz.probes.formats import everyday_texts
from stipule.fuzz.probes.numbers import plain_number
from stipule.schema.patterns import Feature, read_pattern
from stipule.schema.walk import Json, Node
from stipule.values.terms import exact

_EVERYDAY_RANGE = 10**9
_MAX_DRAWN_REPEAT = 100
_MAX_DRAWN_LENGTH = 40
# Dialects and libraries differ on control characters and rare spaces, so those are pedantic.
_EVERYDAY_CHARACTERS = "abcxyzABCZ0129 _-.,:/@'\"\\<>{}%\néệđ中😀"
_ANY_CHARACTER = st.characters(max_codepoint=0xD7FF) | st.characters(min_codepoint=0xE000)
_PRINTABLE = st.characters(min_codepoint=0x20, max_codepoint=0x7E)
_DRAWN_FORMATS = ("date", "date-time", "time", "ipv4")
_SHARED_WITH_PYTHON = {Feature.ANCHOR, Feature.LAZY_REPEAT}


def numbers(node: Node, kind: str, pedantic: bool) -> st.SearchStrategy[Json]:
    low = max((node[keyword] for keyword in ("minimum", "exclusiveMinimum") if keyword in node), default=None)
    high = min((node[keyword] for keyword in ("maximum", "exclusiveMaximum") if keyword in node), default=None)
    reach = 2**80 if pedantic and "multipleOf" not in node else _EVERYDAY_RANGE
    low = min(0, high or 0) - reach if low is None else low
    high = max(0, low) + reach if high is None else high
    step = Fraction(exact(node.get("multipleOf", 1)))
    first, last = math.ceil(exact(low) / step), math.floor(exact(high) / step)
    # hypothesis-jsonschema multiplies binary floats, and so misses decimal multiples.
    steps = [st.integers(first, last).map(lambda count: plain_number(count * step))] if first <= last else []
    if kind == "integer" or "multipleOf" in node or not -1e308 < low <= high < 1e308:
        return st.one_of(steps or [st.just(low)])
    return st.one_of(*steps, _from_schema({"type": "number", "minimum": low, "maximum": high}))


def strings(node: Node, pedantic: bool) -> st.SearchStrategy[str]:
    if "format" in node and (everyday := everyday_texts(node["format"])):
        if node["format"] == "uuid":
            return st.uuids(version=4).map(str)
        if node["format"] in _DRAWN_FORMATS:
            return _from_schema({"type": "string", "format": node["format"]})
        return st.sampled_from(everyday)
    if "pattern" in node:
        return _matches(node["pattern"])
    least = min(int(node.get("minLength", 0)), _MAX_DRAWN_LENGTH)
    most = max(min(int(node.get("maxLength", _MAX_DRAWN_LENGTH)), _MAX_DRAWN_LENGTH), least)
    texts = st.text(_ANY_CHARACTER if pedantic else _EVERYDAY_CHARACTERS, min_size=least, max_size=most)
    return texts.map(lambda text: text.ljust(int(node.get("minLength", 0)), "a"))


def _matches(source: str) -> st.SearchStrategy[str]:
    """hypothesis-jsonschema reads `\\d` and `\\w` as Unicode. Within ASCII, Python's are those of ECMA-262."""
    built = st.sampled_from(varied_matches(source) or [""])
    pattern = read_pattern(source)
    if not pattern.exact or pattern.features - _SHARED_WITH_PYTHON or pattern.largest_repeat > _MAX_DRAWN_REPEAT:
        return built
    try:
        with warnings.catch_warnings(action="error", category=FutureWarning):
            drawn = st.from_regex(re.compile(source, re.ASCII), alphabet=_PRINTABLE)
            drawn.validate()
    except (re.error, FutureWarning, InvalidArgument):
        return built
    return built | drawn


def _from_schema(node: Node) -> st.SearchStrategy[Json]:
    """Naming a codec would have Hypothesis try it on every character first, which takes a second."""
    values: st.SearchStrategy[Json] = from_schema(node, codec=None)
    return values

"""The features of a pattern that targets differ on."""

import re
from functools import lru_cache

from stipule.schema.patterns import read_pattern
from stipule.vendors.facts import Regex

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


@lru_cache(maxsize=4096)
def regex_features(source: str) -> tuple[Regex, ...]:
    pattern = read_pattern(source)
    found: set[str] = set(pattern.features)
    if pattern.tree is not None and not (pattern.anchored_start and pattern.anchored_end):
        found.add(Regex.UNANCHORED)
    if Regex.BACKREFERENCE not in found and any(escaped in "0123456789" for escaped in _ESCAPE.findall(source)):
        found.add(Regex.ESCAPED_DIGIT)
    return tuple(feature for feature in Regex if feature in found)

"""What a run over many replies counts."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from stipule.replies.result import Code, Result, Violation
from stipule.schema.walk import Json

MAX_COUNTED_KINDS = 10_000
MAX_SHOWN_VALUE = 60


class Failure(NamedTuple):
    line: int
    id: str | None
    """The request's id in batch output."""
    result: Result
    text: bytes


@dataclass(slots=True)
class Tally:
    replies: int = 0
    codes: Counter[Code] = field(default_factory=Counter)
    paths: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Failed replies by path and keyword."""
    illegal_values: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By path and value, where the contract lists the values."""

    @property
    def failed(self) -> int:
        return self.codes.total()

    def count_failure(self, result: Result) -> None:
        self.codes[result.code] += 1
        if result.code is Code.SCHEMA_VIOLATION:
            placed = [(error.general_path, error) for error in result.errors]
            for place in {(path, error.keyword): None for path, error in placed}:
                self.paths[place] += 1
            for path, error in placed:
                if error.keyword in ("enum", "const"):
                    self.illegal_values[path, _word(error)] += 1

    def add(self, other: "Tally") -> None:
        self.replies += other.replies
        self.codes.update(other.codes)
        self.paths = _merged(self.paths, other.paths)
        self.illegal_values = _merged(self.illegal_values, other.illegal_values)


def shown(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= MAX_SHOWN_VALUE else f"{text[:MAX_SHOWN_VALUE]}..."


def _word(error: Violation) -> str:
    """A wrong choice is worth showing. A sentence or a structure in its place is payload."""
    if isinstance(error.found, (dict, list)):
        return "(an object)" if isinstance(error.found, dict) else "(an array)"
    text = shown(error.found)
    return text if len(text) <= MAX_SHOWN_VALUE else "(a long value)"


def _merged(counts: Counter[tuple[str, str]], more: Counter[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """Forgets the rarest kinds when there are too many, so that a count may come out low but never high."""
    counts.update(more)
    return counts if len(counts) <= MAX_COUNTED_KINDS else Counter(dict(counts.most_common(MAX_COUNTED_KINDS // 2)))

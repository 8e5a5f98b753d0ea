"""Compatibility modes, and the stricter of two policies."""

from stipule.contracts.definition import Definition, Kind
from stipule.registry.index import Entry

DIRECTIONS = {
    "none": frozenset[str](),
    "backward": frozenset({"backward"}),
    "forward": frozenset({"forward"}),
    "full": frozenset({"backward", "forward"}),
}


def mode_of(contract: Definition, entry: Entry) -> str:
    """Stored replies are read later and by other services, while a tool has one reader: its handler."""
    return entry.compatibility or ("backward" if contract.kind is Kind.TOOL else "full")


def stricter_mode(first: str, second: str) -> str:
    return next(mode for mode, covered in DIRECTIONS.items() if covered == DIRECTIONS[first] | DIRECTIONS[second])


def all_consumers(base: Entry, head: Entry) -> dict[str, tuple[str, ...] | None]:
    consumers = dict(base.consumers)
    for name, reads in head.consumers.items():
        before = consumers.get(name, ())
        consumers[name] = None if reads is None or before is None else (*before, *reads)
    return consumers

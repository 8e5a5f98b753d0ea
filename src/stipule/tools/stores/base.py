"""What a store must do, and the versioned entries that go into one."""

import json
from typing import Any, Protocol

from stipule.errors import StipuleError

FORMAT_VERSION = 1


class StoreError(StipuleError):
    """The store cannot be reached or read."""


class Store(Protocol):
    """Text by key, with an atomic compare-and-swap. Every method raises StoreError when the store is down."""

    def get(self, key: str) -> str | None:
        """The entry, unless it is absent or has expired."""

    def swap(self, key: str, old: str | None, new: str | None, lifetime: float | None = None) -> bool:
        """Put `new` for `lifetime` seconds (None: for good), only if the entry is now `old`. None is no entry."""

    def lasting(self) -> dict[str, str]:
        """The entries that have no lifetime."""


def encode_entry(fields: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT_VERSION} | fields)


def decode_entry(entry: str) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(entry)
        version = fields.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise StoreError("the store holds an entry that Stipule did not write: give it a store of its own") from None
    if version != FORMAT_VERSION:
        raise StoreError(f"the store holds an entry of format {version!r}, not {FORMAT_VERSION}: upgrade Stipule")
    return fields

"""From a path or URL to its store."""

import os

from stipule.errors import UsageError
from stipule.tools.stores.base import Store
from stipule.tools.stores.redis import RedisStore
from stipule.tools.stores.sqlite import SQLiteStore

STORE_VARIABLE = "STIPULE_STORE"


def open_store(location: str | os.PathLike[str] | None = None) -> Store:
    """The default does not depend on the working directory, so every process and restart finds the same records."""
    if location is None:
        location = os.environ.get(STORE_VARIABLE) or _default_path()
    scheme, is_url, rest = os.fspath(location).partition("://")
    if not is_url:
        return SQLiteStore(location)
    if scheme.lower() not in ("redis", "rediss", "unix"):
        raise UsageError(f"no store speaks {scheme}://: give the path of a SQLite file, or a redis:// URL")
    return RedisStore(f"{scheme.lower()}://{rest}")


def _default_path() -> os.PathLike[str]:
    from platformdirs import user_state_path

    return user_state_path("stipule", appauthor=False) / "tools.sqlite3"

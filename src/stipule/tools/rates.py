"""Rate limits for each caller, counted by the `limits` library."""

from stipule.errors import UsageError
from stipule.tools.caller import Caller
from stipule.tools.digests import digest
from stipule.tools.stores.base import Store, StoreError
from stipule.tools.stores.redis import RedisStore


class RateLimit:
    """A moving window: in Redis when the store is, and otherwise in this process."""

    def __init__(self, limit: str, store: Store, *scope: str) -> None:
        from limits import parse_many, storage, strategies

        try:
            self._items = parse_many(limit)
        except ValueError:
            raise UsageError(f"cannot read the rate limit {limit!r}: write it as '5/second; 100/hour'") from None
        counters = (
            storage.RedisStorage("redis://", store.client.connection_pool, f"{store.prefix}:rate", wrap_exceptions=True)
            if isinstance(store, RedisStore)
            else storage.MemoryStorage()
        )
        self._limiter = strategies.MovingWindowRateLimiter(counters)
        self._scope = scope

    def wait_for(self, caller: Caller) -> float | None:
        """Count one call. Gives None if it may go ahead, and otherwise the Unix time when one may."""
        from limits.errors import StorageError

        who = digest([*self._scope, caller.tenant, caller.id])
        try:
            for item in self._items:
                if not self._limiter.hit(item, who):
                    return self._limiter.get_window_stats(item, who).reset_time
        except StorageError as error:
            raise StoreError(f"cannot count calls in Redis: {error.storage_error}") from error
        return None

import json
import sys

import pytest
import redis

from stipule import UsageError
from stipule.tools import RedisStore, SQLiteStore, Toolbox
from stipule.tools.stores.location import open_store
from tests.tools.kit import REFUND, USER, Handler, raising, tool


def test_a_swap_needs_the_entry_that_it_expects(store):
    store = open_store(store)
    assert [store.swap("k", None, "a"), store.swap("k", None, "b"), store.swap("k", "b", "c")] == [True, False, False]
    assert (store.get("k"), store.lasting()) == ("a", {"k": "a"})
    assert store.swap("k", "a", "b", 60)
    assert (store.get("k"), store.lasting()) == ("b", {})
    assert store.swap("k", "b", None)
    assert store.get("k") is None


@pytest.mark.parametrize("entry", ['{"format": 2}', '{"format": 1}', "[]", "text"])
def test_a_record_of_another_format_stops_the_write(store, entry):
    toolbox, handler = Toolbox("support", store=store), Handler(raising(OSError()))
    toolbox.bind(tool(), handler, resource="orderId")
    toolbox.call("refund", REFUND, USER)
    [(key, written)] = toolbox.store.lasting().items()
    assert json.loads(written)["format"] == 1
    toolbox.store.swap(key, written, entry)
    assert (toolbox.call("refund", REFUND, USER).code, len(handler.calls)) == ("unavailable", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep state elsewhere")
def test_the_default_store_is_private_and_not_in_the_working_directory(monkeypatch, tmp_path):
    monkeypatch.delenv("STIPULE_STORE")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "trạng thái?"))
    store = Toolbox("support").store
    store.swap("k", None, "a")
    assert store.path == tmp_path / "trạng thái?/stipule/tools.sqlite3"
    assert {file.stat().st_mode & 0o777 for file in store.path.parent.iterdir()} == {0o600}


def test_a_relative_path_stays_put_when_the_directory_changes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert SQLiteStore("store.db").path == tmp_path / "store.db"


@pytest.mark.parametrize("location", [":memory:", "", "postgres://u:secret@db/x", "redis://u:secret@db:port"])
def test_a_location_that_is_no_store_is_refused(location):
    with pytest.raises(UsageError) as caught:
        Toolbox("support", store=location)
    assert "secret" not in str(caught.value)


def test_a_redis_client_of_ones_own_may_decode(redis_url):
    store = RedisStore(redis.Redis.from_url(redis_url, decode_responses=True), prefix="mine")
    store.swap("k", None, "a")
    assert (store.lasting(), RedisStore(redis_url).lasting()) == ({"k": "a"}, {})

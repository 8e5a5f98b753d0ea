import contextlib
import json
import logging
import os
import shutil
import socket
import subprocess

import pytest
import redis

from stipule.tools import Toolbox
from tests.tools.kit import ThroughAsync, wait_until


@pytest.fixture(autouse=True)
def own_default_store(monkeypatch, tmp_path):
    monkeypatch.setenv("STIPULE_STORE", str(tmp_path / "default.sqlite3"))
    monkeypatch.delenv("STIPULE_PSEUDONYM_KEY", raising=False)


@contextlib.contextmanager
def running_redis(folder):
    if not shutil.which("redis-server"):
        if "STIPULE_REQUIRE_SERVICES" in os.environ:
            pytest.fail("redis-server is not installed, and STIPULE_REQUIRE_SERVICES is set")
        pytest.skip("redis-server is not installed: on Debian, `apt-get install redis-server`")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            wait_until(lambda: "Ready to accept" in next(server.stdout))
            yield f"redis://127.0.0.1:{port}/0", server
        finally:
            server.kill()


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    with running_redis(tmp_path_factory.mktemp("redis")) as (url, _):
        yield url


@pytest.fixture
def redis_url(shared_redis):
    with redis.Redis.from_url(shared_redis) as client:
        client.flushall()
    return shared_redis


@pytest.fixture
def own_redis(tmp_path):
    """The URL and process of a server that the test may stop."""
    with running_redis(tmp_path) as started:
        yield started


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    return request.getfixturevalue("redis_url") if request.param == "redis" else str(tmp_path / "store.sqlite3")


@pytest.fixture(params=["blocking", "async"])
def new_toolbox(request):
    def make(name="support", *args, **options):
        toolbox = Toolbox(name, *args, **options)
        return toolbox if request.param == "blocking" else ThroughAsync(toolbox)

    return make


@pytest.fixture
def toolbox(new_toolbox):
    return new_toolbox()


@pytest.fixture
def events(caplog):
    """A function that gives the audit events so far."""
    caplog.set_level(logging.INFO, "stipule")
    return lambda: [json.loads(record.getMessage()) for record in caplog.records if record.name == "stipule.audit"]

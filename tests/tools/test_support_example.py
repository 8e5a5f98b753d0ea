import runpy
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from examples.support.help_centre import search
from stipule.tools import ToolError

ORDER = "O202605070001"
REFUND = {"schemaVersion": "issue_refund_v1", "orderId": ORDER, "amount": 459000, "reason": "DAMAGED"}


@pytest.fixture
def app(monkeypatch, tmp_path):
    monkeypatch.setenv("SUPPORT_DATA", str(tmp_path / "data"))
    return SimpleNamespace(**runpy.run_module("examples.support.app"))


def test_only_the_owner_sees_an_order_and_a_missing_one_looks_the_same(app):
    def query(order, caller=app.DEMO_USER):
        arguments = {"schemaVersion": "query_order_v1", "orderId": order, "includeLogistics": False}
        return app.toolbox.call("query_order", arguments, caller).content

    assert query(ORDER) == {"orderId": ORDER, "status": "SHIPPED", "amount": 459000, "currency": "VND"}
    assert query("O202605070002")["error"] == "forbidden"
    assert query("O202605070002") == query("O999999999999") == query(ORDER, replace(app.DEMO_USER, tenant="other"))


def test_a_refund_takes_two_steps_and_happens_once(app):
    call, user = app.toolbox.call, app.DEMO_USER
    quote = call("prepare_refund", {"schemaVersion": "prepare_refund_v1", "orderId": ORDER}, user)
    assert quote.value == {"orderId": ORDER, "amount": 459000, "currency": "VND"}
    assert call("issue_refund", REFUND | {"amount": 999999}, user).code == "rejected"
    assert call("issue_refund", REFUND | {"orderId": "O202605070003", "amount": 89000}, user).code == "rejected"
    confirmation = call("issue_refund", REFUND, user).confirmation
    assert (confirmation.summary, app.orders.count_refunds()) == (f"Refund 459,000 VND for order {ORDER}?", 0)
    receipt = app.toolbox.confirm(confirmation.token, user).value
    assert call("issue_refund", REFUND, user).value == receipt == quote.value | {"refundId": "R000001"}
    assert call("issue_refund", REFUND | {"reason": "OTHER"}, user).code == "conflict"
    assert call("issue_refund", REFUND, replace(user, request="ticket-1002")).code == "rejected"
    assert app.orders.count_refunds() == 1


def test_search_finds_text_in_any_case_and_composition(app):
    arguments = {"directory": ".", "keyword": "BA\u0309O HA\u0300NH", "file_extension": "MD"}
    found = app.toolbox.call("search_file", arguments, app.DEMO_USER).value
    assert [(match["path"], match["line"]) for match in found["matches"]] == [
        ("policies/warranty.md", n) for n in (1, 4)
    ]


@pytest.fixture
def root(project):
    project.write("help/open.md", "word inside")
    secret = project.write("help-private/secret.md", "word outside")
    root = project.path / "help"
    for name, target in {"file.md": secret, "folder": secret.parent, "loop": "loop", "alias.md": "open.md"}.items():
        (root / name).symlink_to(target)
    return root


@pytest.mark.parametrize(
    "directory", ["..", "../help-private", "{root}-private", "folder", "folder/..", "loop", "x\0", "no"]
)
def test_search_refuses_every_way_out_of_its_root(root, directory):
    with pytest.raises(ToolError, match="no such folder"):
        search(root, directory.format(root=root), "word")


def test_search_follows_only_links_that_stay_inside(root):
    assert [match["path"] for match in search(root, ".", "word")["matches"]] == ["alias.md", "open.md"]


def test_search_says_when_there_is_more(project):
    project.write("many.md", "word\n" * 21)
    found = search(project.path, ".", "word")
    assert (len(found["matches"]), found["more"]) == (20, True)


def test_the_demo_runs_offline(repository):
    command = [sys.executable, "-m", "examples.support"]
    shown = subprocess.run(command, cwd=repository.path, capture_output=True, text=True, check=True).stdout
    assert all(each in shown for each in ("RETURN", "forbidden", "Refund 459,000 VND", "R000001", "Refunds paid: 1"))

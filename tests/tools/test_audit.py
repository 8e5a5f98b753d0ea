import asyncio
from dataclasses import replace

import pytest

from stipule import UsageError
from stipule.tools import Toolbox
from tests.tools.kit import REFUND, USER, Handler, allow, raising, tool


def test_an_event_holds_the_facts_and_only_allowed_arguments(toolbox, events, caplog):
    toolbox.bind(tool(), Handler(), read_only=True, log="amount", log_pseudonyms="orderId")
    toolbox.call("refund", REFUND, replace(USER, trace_id="trace-1", model="model-1"))
    [event] = events()
    assert caplog.records[0].audit == event
    assert event.pop("duration_ms") > 0
    assert event == {
        "event": "tool_call",
        "toolbox": "support",
        "tool": "refund",
        "contract": "refund_v1",
        "version": 1,
        "risk": "low",
        "decision": "allowed",
        "code": "ok",
        "trace_id": "trace-1",
        "model": "model-1",
        "caller": toolbox.pseudonym("user-1"),
        "tenant": toolbox.pseudonym("shop"),
        "request": toolbox.pseudonym("ticket-1"),
        "confirmed": False,
        "approver": None,
        "arguments": {"amount": 15, "orderId": toolbox.pseudonym("O1")},
    }


def test_every_call_gives_one_event_and_no_payload(toolbox, events, caplog):
    secret = REFUND | {"orderId": "SECRET"}
    toolbox.bind(tool("high"), Handler(lambda: "SECRET"), resource="orderId", authorize=allow)
    toolbox.bind(tool(name="denied_v1"), Handler(), read_only=True, authorize=lambda *_: False)
    toolbox.bind(tool(name="broken_v1"), Handler(raising(KeyError("SECRET"))), resource="orderId")
    outcomes = [toolbox.call(name, secret, USER) for name in ("SECRET@example.com", "denied", "broken", "refund")]
    outcomes += [toolbox.confirm(outcomes[-1].confirmation.token, USER) for _ in range(2)]
    outcomes += [toolbox.call("refund", arguments, USER) for arguments in (secret, {"SECRET": "SECRET"})]
    assert [(event["decision"], event["code"]) for event in events()] == [
        ("refused", "unknown_tool"),
        ("refused", "forbidden"),
        ("allowed", "outcome_unknown"),
        ("pending", "confirmation_required"),
        ("allowed", "ok"),
        ("refused", "confirmation_invalid"),
        ("replayed", "ok"),
        ("refused", "invalid_arguments"),
    ]
    shown = caplog.text + repr([outcomes[1:], USER, toolbox.ledger.unresolved()])
    assert not any(private in shown for private in ("SECRET", "user-1", "ticket-1"))


def test_a_cancelled_read_gives_its_event(events):
    toolbox = Toolbox("support")
    toolbox.bind(tool(), lambda *_: asyncio.sleep(60), read_only=True)
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(toolbox.call_async("refund", REFUND, USER), 0.05))
    assert [event["code"] for event in events()] == ["cancelled"]


def test_no_value_can_forge_a_line(toolbox, events, caplog):
    forged = '"}\r\n{"code":"ok"} %s \x1b[2K\x7f\x85\u2028' + "x" * 10_000
    toolbox.bind(tool(), Handler(raising(OSError(forged))), read_only=True, log="orderId")
    for name in ("refund", forged):
        toolbox.call(name, REFUND | {"orderId": forged}, replace(USER, trace_id=forged, model=forged))
    lines = [record.getMessage() for record in caplog.records]
    assert len(lines) == 3
    assert all(line.isascii() and line.isprintable() and len(line) < 2000 for line in lines)
    assert [event["code"] for event in events()] == ["tool_failed", "unknown_tool"]


def test_pseudonyms_depend_on_a_key_that_is_never_a_known_one(monkeypatch):
    assert Toolbox("a").pseudonym("O1") != Toolbox("a").pseudonym("O1")
    monkeypatch.setenv("STIPULE_PSEUDONYM_KEY", "k" * 16)
    assert Toolbox("a").pseudonym("O1") == Toolbox("b", pseudonym_key=b"k" * 16).pseudonym("O1")
    assert Toolbox("a").pseudonym("O1") != Toolbox("a").pseudonym("O2")
    with pytest.raises(UsageError, match="at least 16 bytes"):
        Toolbox("a", pseudonym_key="short")

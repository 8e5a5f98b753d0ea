"""Classify a ticket, and then talk about its order: `python -m examples.support`."""

from collections.abc import Callable
from typing import Any

from examples.support.app import DEMO_USER, orders, registry, toolbox
from stipule import ask
from stipule.testing import Call, ScriptedModel
from stipule.tools import Loop

TICKET = "My kettle (order O202605070001) came broken. Please refund it. And where is order O202605070002?"

Model = Callable[[Any], Any]

classification = registry["ticket_classification_v2"].compile("openai")
tools = toolbox.toolset.compile("openai")


def scripted_classifier() -> Model:
    """Its first answer breaks the contract, to show the repair."""
    answer = {
        "schemaVersion": "ticket_classification_v2",
        "category": "RETURN",
        "priority": "MEDIUM",
        "confidence": 0.92,
        "reason": "The kettle came broken, and the customer wants a refund",
        "needManualReview": False,
    }
    return ScriptedModel(answer | {"confidence": "high"}, answer, wire=classification)


def scripted_agent() -> Model:
    """It asks for someone else's order, and sends its refund twice."""
    query = {"schemaVersion": "query_order_v1", "includeLogistics": True}
    own = {"orderId": "O202605070001"}
    refund = Call("issue_refund", {"schemaVersion": "issue_refund_v1", **own, "amount": 459000, "reason": "DAMAGED"})
    return ScriptedModel(
        [
            Call("query_order", query | own),
            Call("query_order", query | {"orderId": "O202605070002"}),
            Call("search_file", {"directory": "policies", "keyword": "working days"}),
        ],
        Call("prepare_refund", {"schemaVersion": "prepare_refund_v1", **own}),
        refund,
        refund,
        "Your refund is on its way, and takes up to five working days. I cannot show order O202605070002.",
        wire=tools,
    )


def demo_user_agrees(summary: str) -> bool:
    print(f"Confirm: {summary} yes")
    return True


def main(classifier: Model, agent: Model, agrees: Callable[[str], bool] = demo_user_agrees) -> None:
    print(f"Ticket: {TICKET}")
    ticket = ask(classification, classifier, f"Classify this ticket: {TICKET}").unwrap()
    print(f"Classified: {ticket['category']}, priority {ticket['priority']}")

    loop = Loop(toolbox, tools, agent)
    run = loop.run(TICKET, DEMO_USER)
    while run.pending:
        run = loop.resume(run, DEMO_USER, confirm=[agrees(each.summary) for each in run.pending])
    for outcome in run.results:
        print(f"  {outcome.name}: {outcome.code}{' (stored result)' if outcome.replayed else ''}")
        print(f"    {outcome.text}")
    print(f"Agent: {run.text}" if run.ok else f"The conversation stopped: {run.status}")
    print(f"Refunds paid: {orders.count_refunds()}")


if __name__ == "__main__":
    main(scripted_classifier(), scripted_agent())

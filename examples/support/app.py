"""The support toolbox. Serve it with `stipule mcp serve examples.support.app:toolbox`."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from examples.support.help_centre import search
from examples.support.orders import REFUNDABLE, Orders
from stipule import Registry
from stipule.tools import Caller, Context, Peer, Toolbox, ToolError

HERE = Path(__file__).resolve().parent
DEMO_USER = Caller("demo-user", tenant="shop", request="ticket-1001")

Fields = dict[str, Any]


def data_folder() -> Path:
    """SUPPORT_DATA keeps the orders and their write records between runs. Without it, each run starts afresh."""
    if kept := os.environ.get("SUPPORT_DATA"):
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept).resolve()
    folder = tempfile.mkdtemp(prefix="stipule-support-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def identify(peer: Peer) -> Caller:
    """Everyone is the demo user here. A real service verifies `peer.headers["authorization"]`."""
    return DEMO_USER


data = data_folder()
orders = Orders(data / "orders.sqlite3")
registry = Registry.load(HERE.parents[1])
toolbox = Toolbox("support", registry, store=data / "tools.sqlite3", identify=identify, timeout=10)


def owns_order(arguments: Fields, context: Context) -> bool:
    """A missing order gets the same answer as someone else's, so that order numbers cannot be probed."""
    order = orders.find(arguments["orderId"])
    return order is not None and (order["tenant"], order["customer"]) == (context.caller.tenant, context.caller.id)


def order_in(arguments: Fields) -> Fields:
    order = orders.find(arguments["orderId"])
    if order is None:
        raise ToolError("The order no longer exists.")
    return order


@toolbox.tool("query_order_v1", read_only=True, authorize=owns_order, log="includeLogistics", log_pseudonyms="orderId")
def query_order(arguments: Fields, context: Context) -> Fields:
    """Returns the whole row. The toolbox cuts it down to `order_view_v1`, so the address never reaches the model."""
    order = order_in(arguments)
    return order | {"logistics": order} if arguments["includeLogistics"] and order["carrier"] else order


@toolbox.tool("prepare_refund_v1", read_only=True, authorize=owns_order, log_pseudonyms="orderId")
def prepare_refund(arguments: Fields, context: Context) -> Fields:
    order = order_in(arguments)
    if order["status"] not in REFUNDABLE:
        raise ToolError(f"An order that is {order['status']} cannot be refunded.")
    return order


def matches_quote(arguments: Fields, context: Context) -> None:
    if arguments["amount"] != prepare_refund(arguments, context)["amount"]:
        raise ToolError("That is not the amount of this refund. Call prepare_refund, and use the amount that it gives.")


def describe_refund(arguments: Fields, context: Context) -> str:
    order = order_in(arguments)
    return f"Refund {order['amount']:,} {order['currency']} for order {order['orderId']}?"


@toolbox.tool(
    "issue_refund_v1",
    resource="orderId",
    authorize=owns_order,
    check=matches_quote,
    summary=describe_refund,
    log=("amount", "reason"),
    log_pseudonyms="orderId",
)
def issue_refund(arguments: Fields, context: Context) -> Fields:
    order = order_in(arguments)
    refund_id = orders.refund(order["orderId"], arguments["reason"], context.idempotency_key)
    if refund_id is None:
        raise ToolError("The order can no longer be refunded.")
    return order | {"refundId": refund_id}


@toolbox.tool("search_file_v1", read_only=True, rate_limit="120/minute")
def search_file(arguments: Fields, context: Context) -> Fields:
    return search(HERE / "help", **arguments)

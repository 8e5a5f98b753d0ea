import pytest

from stipule import Contract
from stipule.contracts.toolset import Toolset
from stipule.tools import Toolbox
from tests.apis.samples import LOOKUP, REFUND, TICKET
from tests.loopback import TARGETS


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(params=TARGETS)
def api(request):
    return request.param


@pytest.fixture(scope="session")
def ticket():
    return Contract.from_schema(TICKET, name="ticket_v1")


@pytest.fixture(scope="session")
def toolset():
    return Toolset(
        "shop", [Contract.from_schema(LOOKUP, name="lookup_v1"), Contract.from_schema(REFUND, name="refund_v1")]
    )


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def toolbox(toolset, refunds, tmp_path):
    def refund(arguments, context):
        refunds.append(arguments)
        return {"refunded": arguments["amount"]}

    box = Toolbox("shop", store=tmp_path / "writes.db")
    box.bind(toolset["lookup"], lambda arguments, context: {"status": "paid", **arguments}, read_only=True)
    box.bind(toolset["refund"], refund, resource="order", authorize=lambda arguments, context: True)
    return box

"""Schema contracts between language models and the services that trust them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stipule.contracts.ask import ask as ask
    from stipule.contracts.ask import ask_async as ask_async
    from stipule.contracts.asked import AskResult as AskResult
    from stipule.contracts.asked import Event as Event
    from stipule.contracts.contract import Contract as Contract
    from stipule.contracts.diff import diff as diff
    from stipule.contracts.fallbacks import AskUser as AskUser
    from stipule.contracts.fallbacks import Defaults as Defaults
    from stipule.contracts.fallbacks import HumanQueue as HumanQueue
    from stipule.contracts.fallbacks import RuleBased as RuleBased
    from stipule.contracts.family import Family as Family
    from stipule.contracts.lint import lint as lint
    from stipule.contracts.telemetry import OpenTelemetryHook as OpenTelemetryHook
    from stipule.contracts.toolset import ToolCall as ToolCall
    from stipule.contracts.toolset import Toolset as Toolset
    from stipule.contracts.wire import Wire as Wire
    from stipule.errors import CompileError as CompileError
    from stipule.errors import ContractError as ContractError
    from stipule.errors import StipuleError as StipuleError
    from stipule.errors import UsageError as UsageError
    from stipule.findings import Finding as Finding
    from stipule.registry.registry import Registry as Registry
    from stipule.replies.result import Code as Code
    from stipule.replies.result import ReplyError as ReplyError
    from stipule.replies.result import Result as Result
    from stipule.replies.result import Violation as Violation
    from stipule.vendors.compile.errors import DecodeError as DecodeError
    from stipule.vendors.compile.errors import EncodeError as EncodeError

# Names load on first use, so a service that only validates never imports the linter or the diff.
_HOMES = {
    "AskResult": "contracts.asked",
    "AskUser": "contracts.fallbacks",
    "Code": "replies.result",
    "CompileError": "errors",
    "Contract": "contracts.contract",
    "ContractError": "errors",
    "DecodeError": "vendors.compile.errors",
    "Defaults": "contracts.fallbacks",
    "EncodeError": "vendors.compile.errors",
    "Event": "contracts.asked",
    "Family": "contracts.family",
    "Finding": "findings",
    "HumanQueue": "contracts.fallbacks",
    "OpenTelemetryHook": "contracts.telemetry",
    "Registry": "registry.registry",
    "ReplyError": "replies.result",
    "Result": "replies.result",
    "RuleBased": "contracts.fallbacks",
    "StipuleError": "errors",
    "ToolCall": "contracts.toolset",
    "Toolset": "contracts.toolset",
    "UsageError": "errors",
    "Violation": "replies.result",
    "Wire": "contracts.wire",
    "ask": "contracts.ask",
    "ask_async": "contracts.ask",
    "diff": "contracts.diff",
    "lint": "contracts.lint",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'stipule' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"stipule.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__

"""Schema contracts between language models and the services that trust them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stipule.contracts.contract import Contract as Contract
    from stipule.contracts.diff import diff as diff
    from stipule.contracts.lint import lint as lint
    from stipule.errors import CompileError as CompileError
    from stipule.errors import ContractError as ContractError
    from stipule.errors import StipuleError as StipuleError
    from stipule.errors import UsageError as UsageError
    from stipule.findings import Finding as Finding
    from stipule.registry.registry import Registry as Registry
    from stipule.replies.result import Result as Result

# Names load on first use, so a service that only validates never imports the linter or the diff.
_HOMES = {
    "CompileError": "errors",
    "Contract": "contracts.contract",
    "ContractError": "errors",
    "Finding": "findings",
    "Registry": "registry.registry",
    "Result": "replies.result",
    "StipuleError": "errors",
    "UsageError": "errors",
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

"""What a command found, before any format is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from stipule.findings import Finding


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    command: str
    findings: Sequence[Finding]
    checked: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The targets that each contract was checked for: the cells of the contract-by-target table."""
    remarks: Sequence[str] = ()
    """Plain sentences that every run shows, such as what the gate compared with."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that stand beside "findings" in the JSON output."""

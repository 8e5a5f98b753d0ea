"""Findings as people read them: one entry for a fault that several targets share, with its facts labelled."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from stipule.findings import Finding, Severity
from stipule.report.escaping import json_text
from stipule.report.model import distinct

MAX_VALUE_CHARACTERS = 2000
"""Longer values are cut in reports for people. The JSON format has them whole."""

_ORDER = {
    key: rank
    for rank, key in enumerate(("path", "breaks", "witness", "forward_witness", "backward_witness", "was", "consumers"))
}


class Fact(NamedTuple):
    label: str
    text: str

    @property
    def is_code(self) -> bool:
        return self.label in ("path", "was", "replay", "fingerprint") or "witness" in self.label

    def __str__(self) -> str:
        return f"{self.label}: {self.text}"


class Fault(NamedTuple):
    """Findings of one rule at one place that differ in their target."""

    findings: list[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def targets(self) -> list[str]:
        return distinct(finding.target for finding in self.findings)

    @property
    def scope(self) -> str:
        """Such as "ticket_v1 for openai, gemini"."""
        return " for ".join(distinct((self.first.contract, ", ".join(self.targets))))

    @property
    def place(self) -> str:
        return str(self.first.span or self.first.pointer)

    def messages(self) -> dict[str, str]:
        """Each wording, with the targets that it is for."""
        return self._by_target((finding.message, finding) for finding in self.findings)

    def other_messages(self) -> list[Fact]:
        return [Fact(targets, message) for message, targets in self.messages().items() if message != self.first.message]

    def facts(self, *, fingerprints: bool = False) -> list[Fact]:
        """Details, help and fingerprints. One that holds for only some of the targets names them."""
        if len(self.findings) == 1:
            return list(_facts(self.first, fingerprints))
        everyone = ", ".join(self.targets)
        shared = self._by_target((fact, each) for each in self.findings for fact in _facts(each, False))
        facts = [
            fact if targets == everyone else Fact(f"{fact.label} ({targets})", fact.text)
            for fact, targets in sorted(shared.items(), key=lambda item: item[0].label == "help")
        ]
        if fingerprints:
            facts.append(Fact("fingerprint", ", ".join(f"{f.fingerprint} ({f.target})" for f in self.findings)))
        return facts

    @staticmethod
    def _by_target(pairs: Iterable[tuple[Any, Finding]]) -> dict[Any, str]:
        targets: dict[Any, list[str | None]] = {}
        for key, finding in pairs:
            targets.setdefault(key, []).append(finding.target)
        return {key: ", ".join(distinct(names)) for key, names in targets.items()}


def faults(findings: Iterable[Finding], severity: Severity) -> list[Fault]:
    """The faults of one severity, in the order of their first finding."""
    found: list[Fault] = []
    latest: dict[object, Fault] = {}
    for finding in findings:
        if finding.severity != severity:
            continue
        key = (finding.rule, finding.contract, finding.span, finding.pointer, finding.subject)
        fault = latest.get(key)
        if fault and finding.target and fault.first.target and finding.target not in fault.targets:
            fault.findings.append(finding)
        else:
            latest[key] = Fault([finding])
            found.append(latest[key])
    return found


def describe(finding: Finding, *, fingerprints: bool = False) -> list[str]:
    """The message and all that goes with it, for formats that have one text field for a finding."""
    scope = Fault([finding]).scope
    return [f"{finding.message} ({scope})" if scope else finding.message, *map(str, _facts(finding, fingerprints))]


def with_unique_ids(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with its fingerprint, numbered when it repeats: CI systems drop findings that share an id."""
    seen: Counter[str] = Counter()
    for finding in findings:
        fingerprint = finding.fingerprint
        seen[fingerprint] += 1
        yield finding, fingerprint if seen[fingerprint] == 1 else f"{fingerprint}-{seen[fingerprint]}"


def _facts(finding: Finding, fingerprints: bool) -> Iterator[Fact]:
    for key in sorted(finding.details, key=lambda key: _ORDER.get(key, len(_ORDER))):
        value = finding.details[key]
        if key.endswith("witness") or value not in (None, "", [], ()):  # null and "" are witnesses like any other.
            yield Fact(key.replace("_", " "), _spell(key, value))
    if finding.help:
        yield Fact("help", finding.help)
    if fingerprints:
        yield Fact("fingerprint", finding.fingerprint)


def _spell(key: str, value: Any) -> str:
    if not key.endswith("witness") and isinstance(value, str):
        return value
    if (
        not key.endswith("witness")
        and isinstance(value, (list, tuple))
        and all(isinstance(item, str) for item in value)
    ):
        text = ", ".join(value)
    else:
        text = json_text(value)
    extra = len(text) - MAX_VALUE_CHARACTERS
    return text if extra <= 0 else f"{text[:MAX_VALUE_CHARACTERS]}… ({extra:,} more characters in the json format)"

"""The index's last word on findings: severities by rule, and waivers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from stipule.findings import Finding, Severity
from stipule.gate import rules
from stipule.gate.catalogue import is_fixed, rule_groups
from stipule.registry.index import Index

_LEVELS = ("error", "warning", "note", "off")


class Waived(NamedTuple):
    finding: Finding
    reason: str


def with_rules(findings: Iterable[Finding], *indexes: Index) -> Iterator[Finding]:
    """Each finding at the strictest severity that any of the indexes gives it."""
    for finding in findings:
        level = min((index.rules.get(finding.rule, finding.severity) for index in indexes), key=_LEVELS.index)
        # A new version may break, whatever the rule's severity for an edit.
        if level == finding.severity or is_fixed(finding.rule) or ("since" in finding.details and level != "off"):
            yield finding
        elif level != "off":
            yield replace(finding, severity=Severity(level))


def apply_waivers(findings: list[Finding], index: Index) -> tuple[list[Finding], list[Waived]]:
    """The findings that stand, with a note for each waiver that matches nothing, and those that were waived."""
    reasons = dict(index.waivers)
    if not reasons:
        return findings, []
    standing, waived = [], []
    for finding in findings:
        if not is_fixed(finding.rule) and (reason := reasons.get(finding.fingerprint)):
            waived.append(Waived(finding, reason))
        else:
            standing.append(finding)
    used = {each.finding.fingerprint for each in waived}
    for position, (fingerprint, _) in enumerate(index.waivers):
        if fingerprint not in used:
            message, way_out = f"the waiver for {fingerprint} matches no finding", "delete it once its change is merged"
            pointer = f"/waivers/{position}"
            standing.append(
                index.document.finding(rules.UNUSED_WAIVER, message, pointer, subject=fingerprint, help=way_out)
            )
    return standing, waived


def with_waiver_line(finding: Finding) -> Finding:
    """Adds the line to paste under `waivers`."""
    if is_fixed(finding.rule):
        return finding
    line = f"- {{finding: {finding.fingerprint}, reason: say why this is safe}}"
    return replace(finding, details={**finding.details, "waiver": line})


def is_adoptable(finding: Finding) -> bool:
    """Whether a bulk waiver may cover it. A break or a failing example never goes through unread."""
    groups = rule_groups()
    adoptable = (*groups["Design"], *groups["Vendors"], *groups["Compiling"])
    return finding.severity is not Severity.NOTE and any(rule.id == finding.rule for rule in adoptable)

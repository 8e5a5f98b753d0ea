"""Holding the project to what its base promised."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from stipule.contracts.contract import Contract
from stipule.contracts.definition import split_id
from stipule.errors import ContractError
from stipule.findings import Finding, Severity, Span
from stipule.gate import rules
from stipule.gate.modes import all_consumers, mode_of, stricter_mode
from stipule.registry.index import Entry, Status
from stipule.registry.project import Project
from stipule.schema.pointers import escape


class History:
    def __init__(self, base: Project, head: Project) -> None:
        self.base, self.head = base, head

    def of_contract(self, new: Contract) -> list[Finding]:
        """Its edits if the base promised it, and otherwise its breaks against the version before it, as notes."""
        if new.id in self.base.files and self._is_untouched(new):
            return []
        if new.id not in self.base.files or self.base.index.entry(new.id).status is Status.DRAFT:
            return self._migration_notes(new)
        if self.base.index.entry(new.id).status is Status.RETIRED and not self._is_promised_now(new.id):
            return []
        try:
            return self._edits(self.base.contract(new.id), new)
        except ContractError as error:
            message = f"the edit is not compared, because the base is broken: {error.findings[0]}"
            return [new.model.finding(rules.BASE_UNREADABLE, message, "", contract=new.id)]

    def lifecycle(self) -> Iterator[Finding]:
        for contract_id in self.base.files:
            before, after = self.base.index.entry(contract_id), self.head.index.entry(contract_id)
            status = f"/contracts/{escape(contract_id)}/status"
            if contract_id not in self.head.files:
                yield from self._removal(contract_id, "deleted", before, after, pointer=None)
            elif after.status is Status.RETIRED and before.status is not Status.RETIRED:
                yield from self._removal(contract_id, "retired", before, after, status)
            elif after.status is Status.DRAFT and before.status is not Status.DRAFT:
                message = f"{contract_id} went from {before.status} back to draft"
                way_out = f"leave it {before.status}, and draft the next version with `stipule bump {contract_id}`"
                yield self.head.index.document.finding(
                    rules.BACK_TO_DRAFT, message, status, contract=contract_id, help=way_out
                )

    def _removal(self, contract_id: str, verb: str, before: Entry, after: Entry, pointer: str | None) -> list[Finding]:
        consumers = list(all_consumers(before, after))
        if before.status is not Status.ACTIVE and not consumers:
            return []
        cause = f"it is still read by {', '.join(consumers)}" if consumers else "it is active"
        span = self.head.index.document.span(pointer) if pointer else Span(self.base.files[contract_id][0], 1, 1, 1, 1)
        return [
            rules.CONTRACT_REMOVED.finding(
                f"{contract_id} was {verb}, but {cause}",
                contract=contract_id,
                span=span,
                subject=verb,
                help="first merge a change that marks it deprecated and lists no consumers",
                details={"consumers": consumers} if consumers else {},
            )
        ]

    def _is_promised_now(self, contract_id: str) -> bool:
        return self.head.index.entry(contract_id).status.is_promise

    def _is_untouched(self, new: Contract) -> bool:
        """Whether the base has the same bytes for it and all that it uses, which spares loading the base's side."""
        documents = new.model.documents
        return self.base.files[new.id] == [documents[0].name] and all(
            document.text is None or self.base.tree.read(document.name) == document.text.encode()
            for document in documents
        )

    def _edits(self, old: Contract, new: Contract) -> list[Finding]:
        from stipule.contracts.diff import diff
        from stipule.gate.policy import judge

        before, after = self.base.index.entry(new.id), self.head.index.entry(new.id)
        mode = stricter_mode(mode_of(old, before), mode_of(new, after))
        entry = Entry(compatibility=mode, consumers=all_consumers(before, after))
        # Within one version the tag is a promise like any other, so it is not set aside.
        return [*judge(old, new, entry, diff(old, new)), *self._returns(old, new, mode)]

    def _returns(self, old: Contract, new: Contract, mode: str) -> list[Finding]:
        from stipule.gate.policy import judge, setting_changed

        if old.returns == new.returns:
            return []
        changed = setting_changed(rules.RETURNS_CHANGED, new, "returns", old.returns, new.returns)
        if new.returns is None:
            return [changed]
        findings = [replace(changed, severity=Severity.NOTE, help=None)]
        if old.returns not in self.base.files or new.returns not in self.head.files:
            return findings
        try:
            results = self.base.contract(old.returns), self.head.contract(new.returns)
        except ContractError:
            return [changed]
        consumers = all_consumers(self.base.index.entry(old.returns), self.head.index.entry(old.returns))
        entry = Entry(compatibility="none" if mode == "none" else "full", consumers=consumers)
        return findings + [
            replace(each, contract=new.id, message=f"in its result, {each.message}", subject=f"returns {each.subject}")
            for each in judge(*results, entry)
            if each.rule != rules.NAME_CHANGED.id
        ]

    def _migration_notes(self, new: Contract) -> list[Finding]:
        earlier = [pair for pair in self._versions.get(new.family, ()) if pair[0] < (new.version or 0)]
        if not earlier:
            return []
        from stipule.gate.policy import judge

        previous = max(earlier)[1]
        project = self.head if previous in self.head.files else self.base
        try:
            old = project.contract(previous)
        except ContractError:
            return []
        return [
            replace(
                each,
                severity=Severity.NOTE,
                message=f"since {previous}, {each.message}",
                subject=f"since {previous} {each.subject}",
                details={**each.details, "since": previous},
            )
            for each in judge(old, new, project.index.entry(previous))
            if each.severity is not Severity.NOTE
        ]

    @cached_property
    def _versions(self) -> dict[str, list[tuple[int, str]]]:
        versions: dict[str, list[tuple[int, str]]] = {}
        for contract_id in self.base.files | self.head.files:
            family, version = split_id(contract_id)
            versions.setdefault(family, []).append((1 if version is None else version, contract_id))
        return versions


def once_per_line(findings: Iterable[Finding]) -> list[Finding]:
    """An edit to a shared file is judged for each contract that uses it, and reported once."""
    groups: dict[object, list[Finding]] = {}
    seen: Counter[object] = Counter()
    for finding in findings:
        edit = (finding.rule, finding.span, finding.details.get("was"), finding.details.get("since"))
        seen[edit, finding.contract] += 1
        groups.setdefault((edit, seen[edit, finding.contract]) if edit[2] else id(finding), []).append(finding)
    return [group[0] if len(group) == 1 else _merged(group) for group in groups.values()]


def _merged(group: list[Finding]) -> Finding:
    worst = min(group, key=lambda each: list(Severity).index(each.severity))
    details = {**worst.details, "contracts": [each.contract for each in group]}
    if consumers := [name for each in group for name in each.details.get("consumers", ())]:
        details["consumers"] = list(dict.fromkeys(consumers))
    return replace(worst, details=details, subject=ascii([(each.contract, each.subject) for each in group]))

"""Putting cases to a subject, and keeping its answers."""

from collections.abc import Iterator

from stipule.fuzz.places import spelling
from stipule.fuzz.plan import Case, Plan
from stipule.fuzz.subjects import Answer, Subject
from stipule.schema.walk import Json

_MAX_REPLANS = 3


class Trial:
    """The subject is asked once about each value."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._answers: dict[int, Answer] = {}

    def answer(self, value: Json) -> Answer:
        key = hash(spelling(value))
        if key not in self._answers:
            self._answers[key] = self._subject(value)
        return self._answers[key]

    def accepts(self, value: Json) -> bool:
        return self.answer(value).accepted

    def settle(self, plan: Plan, more: list[Case]) -> tuple[Plan, list[Case]]:
        """A plan whose cases vary values that the subject accepts, and the valid cases that it rejected on the way.

        A subject that wrongly rejects a base rejects every variation of it too, which would hide its other faults.
        """
        rejected: list[Case] = []
        for _ in range(_MAX_REPLANS):
            valid = [case for case in (*plan.cases, *more) if case.valid]
            hosts = list(self._better_hosts(plan, [case for case in valid if self.accepts(case.value)]))
            if not hosts:
                break
            rejected += [case for case in plan.cases if case.valid and not self.accepts(case.value)]
            hosts[:0] = filter(self.accepts, plan.hosts)
            plan = Plan(plan.contract, pedantic=plan.pedantic, hosts=hosts, allowance=plan.allowance)
        return plan, rejected

    def _better_hosts(self, plan: Plan, accepted: list[Case]) -> Iterator[Json]:
        for site in plan.sites:
            if not self.accepts(site.base) and (site.parent is None or self.accepts(site.parent.base)):
                yield from [case.value for case in accepted if site.is_met_by(case.value)][:1]

"""The plan of one attempt at compiling: where to save, so that the result fits the target's budgets."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from stipule.vendors.facts import Budget

UNROLLED_LEVELS = 2
"""How often a loop of references is followed for a target without recursion. Deeper values travel as text."""
MAX_NESTING = 40
"""Objects and arrays nested in place beyond this travel as text."""


class _Offer(NamedTuple):
    harm: int
    site: Hashable


class Plan:
    """The writer asks `spares` at each place where it could save, and so lists the savings on offer."""

    def __init__(self, levels: int | None, budgets: frozenset[Budget]) -> None:
        self.levels = levels
        """None keeps loops as they are."""
        self.nesting = MAX_NESTING
        self.subschemas = True
        """Whether to send `not`, `if` and their like where the target takes them."""
        self.budgets = budgets
        self.spared: set[tuple[Budget, Hashable]] = set()
        self.offers: dict[Budget, Counter[_Offer]] = {}

    def spares(self, budget: Budget, site: Hashable, amount: int = 1, harm: int = 0) -> bool:
        """Whether to save at `site`. That would take `amount` off the budget; the least `harm` is done first."""
        if budget not in self.budgets:
            return False
        if (budget, site) in self.spared:
            return True
        if amount > 0:
            self.offers.setdefault(budget, Counter())[_Offer(harm, site)] += amount
        return False


def save(plans: Sequence[Plan], budget: Budget, excess: int) -> list[Plan]:
    """Takes up offers worth `excess`, the later of two equal ones first. Returns the plans that changed."""
    offers = [(offer, amount, plan) for plan in plans for offer, amount in plan.offers.get(budget, {}).items()]
    offers.reverse()
    offers.sort(key=lambda each: (each[0].harm, -each[1]))
    changed: dict[Plan, None] = {}
    for offer, amount, plan in offers:
        if excess <= 0:
            break
        plan.spared.add((budget, offer.site))
        changed[plan] = None
        excess -= amount
    return list(changed)

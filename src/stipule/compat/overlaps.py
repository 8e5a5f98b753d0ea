"""An edit to one branch of a `oneOf` can change which values meet two. That is told as part of the edit."""

from stipule.compat.model import COMPATIBLE, Answer, DataPath, Verdict
from stipule.compat.pairs import Edit, Pair
from stipule.schema.walk import Json

_HINT = (
    "It also changes which values meet two branches of the `oneOf`, and those are rejected. "
    "A required tag in each branch keeps them apart."
)
_MOST_FOLDED = 200
"""Each costs a pass over all the edits. Further ones stay changes of their own."""


def fold_side_effects(answered: dict[Edit, tuple[Answer, Answer]]) -> None:
    """Only where all the possible causes are of one kind, so that a mild change cannot answer for a grave one."""
    side_effects = [edit for edit, answers in answered.items() if edit.is_side_effect and _is_shown(answers)]
    for effect in reversed(side_effects[:_MOST_FOLDED]):
        pairs: set[Pair] = set().union(*(pair.and_below() for pair, _ in effect.at))
        causes = [
            edit
            for edit, answers in answered.items()
            if edit.sites
            and any(pair in pairs for pair, _ in edit.at)
            and not (edit is effect or (edit.is_side_effect and answers == (COMPATIBLE, COMPATIBLE)))
        ]
        if len({edit.rule.id for edit in causes}) != 1:
            continue
        witness = next(answer.witness for answer in answered[effect] if answer is not COMPATIBLE)
        cause = next((edit for edit in causes if _touches(edit, witness)), causes[0])
        own = answered[cause]
        backward, forward = (
            ours if ours.verdict is Verdict.BREAKING or other is COMPATIBLE else other
            for ours, other in zip(own, answered.pop(effect), strict=True)
        )
        answered[cause] = backward, forward
        cause.hint = cause.hint or (None if answered[cause] == own else _HINT)
        # As in a closed object, only readers that validate the whole value mind the new key.
        cause.closed |= own[1] is COMPATIBLE and forward is not COMPATIBLE


def _is_shown(answers: tuple[Answer, Answer]) -> bool:
    verdicts = {answer.verdict for answer in answers}
    return Verdict.BREAKING in verdicts and Verdict.UNKNOWN not in verdicts


def _touches(edit: Edit, witness: Json) -> bool:
    return any(_reaches(witness, path + tokens) for pair, tokens in edit.at for path in pair.paths)


def _reaches(value: Json, path: DataPath) -> bool:
    if not path:
        return True
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return any(path[0] in (token, "*") and _reaches(item, path[1:]) for token, item in members)

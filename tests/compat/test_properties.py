"""Seeded properties over generated schemas and edits. The engine's validator is the judge."""

from random import Random

import pytest

from stipule import Contract, diff
from stipule.values.builder import Values
from tests.compat import generated

PAIRS_PER_SEED = 60


def check_pair(random):
    """Returns the verdicts that it checked."""
    before = generated.schema(random)
    old, new = Contract.from_schema(before), Contract.from_schema(generated.edited(random, before))
    values = [generated.value(random) for _ in range(150)]
    for side in (old, new):
        values += Values(side.model.normal).some(side.model.normal, 4)
    report, swapped = diff(old, new), diff(new, old)
    case = (old.schema, new.schema)
    for direction, mirror, writer, reader in (("backward", "forward", old, new), ("forward", "backward", new, old)):
        written, read = writer.model.validator.is_valid, reader.model.validator.is_valid
        answer, own = getattr(report, direction), [getattr(change, direction) for change in report.changes]
        assert answer.verdict == getattr(swapped, mirror).verdict, case
        if answer.verdict == "compatible":
            assert not [value for value in values if written(value) and not read(value)], case
        for each in (answer, *own):
            assert each.verdict != "breaking" or (written(each.witness) and not read(each.witness)), case
        assert (answer.verdict == "compatible") == all(each.verdict == "compatible" for each in own), case
    assert not [change for change in report.changes if "accepts other values" in change.message], case
    return report.backward.verdict, report.forward.verdict


@pytest.mark.parametrize("seed", range(8))
def test_verdicts_are_never_refuted_and_swap_with_the_sides(seed):
    random = Random(seed)
    verdicts = [verdict for _ in range(PAIRS_PER_SEED) for verdict in check_pair(random)]
    assert min(verdicts.count("compatible"), verdicts.count("breaking")) > 20
    assert verdicts.count("unknown") <= 1


def reordered(value):
    if isinstance(value, dict):
        return {
            key: [reordered(each) for each in reversed(held)]
            if key in ("anyOf", "oneOf", "allOf", "enum", "required")
            else reordered(held)
            for key, held in reversed(value.items())
        }
    return value


def test_a_schema_never_breaks_against_itself():
    random = Random(0)
    for _ in range(300):
        schema = generated.schema(random)
        for same in (schema, reordered(schema) | {"$comment": "not the same text"}):
            report = diff(schema, same)
            assert (report.backward.verdict, report.forward.verdict) == ("compatible", "compatible"), schema
            assert {change.rule.id for change in report.changes} <= {"metadata-changed"}, schema

"""Forms for a value that may be one of several things."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations

from stipule.schema.walk import Json, Node
from stipule.vendors.compile import shapes
from stipule.vendors.compile.dialect import Dialect
from stipule.vendors.compile.errors import DecodeError, EncodeError, Location
from stipule.vendors.compile.forms.base import ABSENT, Boxed, Form, Wrapper
from stipule.vendors.compile.outline import Outline, type_of


class NullForAbsent(Wrapper):
    """An optional property as a required one, with null for its absence. The inner form is never null."""

    def __init__(self, inner: Form, dialect: Dialect) -> None:
        super().__init__(inner, rewrites=True)
        self.dialect = dialect

    def structure(self) -> Node:
        return self.dialect.or_null(self.inner.schema())

    def encode(self, value: Json) -> Json:
        if value is ABSENT:
            return None
        if (wire := self.inner.encode(value)) is None:
            raise EncodeError("is null, which the contract does not allow, and which on the wire means absent")
        return wire

    def decode(self, wire: Json) -> Json:
        if wire is None:
            return ABSENT
        return self.inner.decode(wire) if self.inner.rewrites else wire

    def locate(self, location: Location, wire: Json) -> Location:
        return () if wire is None else self.inner.locate(location, wire)


class Either(Form):
    """A union. No wire value belongs to two branches that would decode it differently."""

    def __init__(self, branches: Sequence[shapes.Branch], forms: list[Form], dialect: Dialect, *, null: bool) -> None:
        super().__init__({}, forms)
        self.branches, self.dialect, self.null = branches, dialect, null

    @cached_property
    def forms(self) -> list[Form]:
        """The branches, each under a key of its own where it could be taken for another."""
        forms = list(self.parts)
        boxed: set[int] = set()
        # A box is an object, which a branch that was clear so far may overlap. Two boxes never do.
        while self.rewrites and (confused := _confused(forms, boxed)):
            for index in confused:
                forms[index] = Boxed(forms[index], f"option_{index + 1}", self.dialect.closing)
            boxed |= confused
        return forms

    def structure(self) -> Node:
        options = []
        for form in self.forms:
            schema = form.schema()
            options += schema["anyOf"] if schema.keys() == {"anyOf"} else [schema]
        union = options[0] if len(options) == 1 else {"anyOf": options}
        return self.dialect.or_null(union) if self.null else union

    def leaves(self) -> list[tuple[Outline, Form]]:
        return self._leaves

    @cached_property
    def _leaves(self) -> list[tuple[Outline, Form]]:
        found = [leaf for form in self.forms for leaf in form.leaves()]
        found += [(Outline("null"), Form({}))] if self.null else []
        return list({(id(form), outline.type): (outline, form) for outline, form in found}.values())

    @cached_property
    def _by_type(self) -> dict[str, list[tuple[Outline, Form]]]:
        table: dict[str, list[tuple[Outline, Form]]] = {}
        for outline, form in self._leaves:
            table.setdefault(outline.type, []).append((outline, form))
        return table

    @cached_property
    def _contract_outlines(self) -> list[list[Outline]]:
        return [shapes.outlines(branch.shape) for branch in self.branches]

    def encode(self, value: Json) -> Json:
        if value is None and self.null:
            return None
        refusal = EncodeError("fits none of the alternatives that the contract allows")
        for branch, outlines, form in zip(self.branches, self._contract_outlines, self.forms, strict=True):
            if any(outline.covers(value) for outline in outlines) and _passes(branch.accepts, value):
                try:
                    return form.encode(value)
                except EncodeError as error:
                    refusal = error  # Another branch may declare the keys that this one does not.
        raise refusal

    def decode(self, wire: Json) -> Json:
        form = self._decoder(wire)
        return form.decode(wire) if form.rewrites else wire

    def locate(self, location: Location, wire: Json) -> Location:
        return self._decoder(wire).locate(location, wire)

    def _decoder(self, wire: Json) -> Form:
        candidates = self._by_type.get(type_of(wire), ())
        if len(candidates) == 1:
            return candidates[0][1]
        for outline, form in candidates:
            if outline.covers(wire):
                return form
        if candidates and not any(form.rewrites for _, form in candidates):
            return candidates[0][1]
        if candidates:
            raise DecodeError("fits none of the alternatives in the schema")
        raise DecodeError(f"must be of type {' or '.join(self._by_type)}")


def _passes(accepts: Callable[[Json], bool] | None, value: Json) -> bool:
    try:
        return accepts is None or accepts(value)
    except ValueError:
        raise EncodeError("has no JSON form") from None


def _confused(forms: list[Form], boxed: set[int]) -> set[int]:
    """The branches to put in a box, so that no two that decode differently share a wire value."""
    leaves = [(index, *leaf) for index, form in enumerate(forms) for leaf in form.leaves()]
    confused: set[int] = set()
    for (first, one, one_form), (second, other, other_form) in combinations(leaves, 2):
        differ = first != second and one_form is not other_form and (one_form.rewrites or other_form.rewrites)
        if differ and confused.isdisjoint((first, second)) and one.overlaps(other):
            box_second = first in boxed or (other_form.rewrites and second not in boxed)
            confused.add(second if box_second else first)
    return confused

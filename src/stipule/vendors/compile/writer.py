"""Choosing a form for each shape, as the target and the plan allow."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from stipule.schema import pointers
from stipule.schema.walk import Json, JsonSchema, Node
from stipule.vendors.compile import losses
from stipule.vendors.compile.constraints import Placer
from stipule.vendors.compile.dialect import Dialect
from stipule.vendors.compile.errors import TooLargeError
from stipule.vendors.compile.forms.arrays import Entries, Items
from stipule.vendors.compile.forms.base import ABSENT, Boxed, Form, Link, Listed, Slot, Text, spread_rewrites
from stipule.vendors.compile.forms.objects import Field, Positions, Record
from stipule.vendors.compile.forms.unions import Either, NullForAbsent
from stipule.vendors.compile.names import unused, wire_names
from stipule.vendors.compile.outline import JSON_TYPES, by_type
from stipule.vendors.compile.plan import Plan
from stipule.vendors.compile.shapes import (
    Anything,
    Array,
    Branch,
    Choice,
    Constraint,
    Definition,
    Nothing,
    Object,
    Property,
    Ref,
    Scalar,
    Shape,
    Union,
    outlines,
    resolved,
)
from stipule.vendors.compile.words import literal, quoted_schema
from stipule.vendors.facts import Budget

MAX_INLINED_FORMS = 5_000
"""Copies made by inlining and unrolling, beyond which the compiler tries again with more of them as text."""

_OVER_BUDGET = "the schema would be over the target's budget"
_ENUM_BUDGETS = (Budget.ENUM_MEMBERS, Budget.LARGE_ENUM_CHARACTERS, Budget.CHARACTERS)
_SIZE_BUDGETS = (Budget.PROPERTIES, Budget.TOOL_FIELDS, Budget.CHARACTERS)


class Draft(NamedTuple):
    root: Form
    schema: Node
    losses: list[losses.Loss]


class _At(NamedTuple):
    level: int
    """Loops followed on the way here."""
    nesting: int
    is_property: bool = False

    @property
    def inside(self) -> "_At":
        return _At(self.level, self.nesting + 1)


class Writer:
    """Makes one attempt. Raises TooLargeError."""

    def __init__(self, normal: JsonSchema, kind: str, dialect: Dialect, plan: Plan) -> None:
        self.normal, self.kind, self.dialect, self.profile, self.plan = normal, kind, dialect, dialect.profile, plan
        self.losses: list[losses.Loss] = []
        self.placer = Placer(dialect, plan, normal, self.losses)
        self.slots: dict[tuple[Definition, int], Slot] = {}
        self.slot_names: set[str] = set()
        self.waiting: deque[tuple[Slot, Shape, int]] = deque()
        self.unfinished: list[tuple[Form, Sequence[Constraint], Node]] = []
        self.seen: set[Shape] = set()
        self.copies = self.property_count = 0

    def write(self, shape: Shape) -> Draft:
        self.plan.offers = {}
        root = self.root(shape)
        while self.waiting:
            slot, inner, level = self.waiting.popleft()
            slot.fill(self.form(inner, _At(level, 1)))
        if self.slots:
            spread_rewrites(root)
        # Whether a keyword still holds on the wire depends on all that lies below it, so this comes last.
        for form, constraints, notes in self.unfinished:
            if constraints:
                self.placer.constrain(form, constraints)
            if notes:
                self.placer.annotate(form, notes)
        schema = root.schema()
        if self.slots:
            schema["$defs"] = {slot.name: slot.inner.schema() for slot in self.slots.values()}
        return Draft(root, schema, self.losses)

    def root(self, shape: Shape) -> Form:
        inner, at = resolved(shape), _At(0, 0)
        needs_object = not self.dialect.takes(self.profile.root(self.kind, "non-object"))
        if isinstance(inner, Object) and needs_object:
            form = self.finish(self.record(inner, at), inner)
        else:
            form = self.form(inner, at)
        if needs_object and not isinstance(form, (Record, Positions)):
            form = Boxed(form, "value", self.dialect.closing)
        return form if inner is shape else self.finish(form, shape)

    def form(self, shape: Shape, at: _At) -> Form:
        if shape in self.seen:
            self.copies += 1
            if self.copies > MAX_INLINED_FORMS:
                raise TooLargeError(f"inlining its references makes more than {MAX_INLINED_FORMS:,} copies")
        self.seen.add(shape)
        if isinstance(shape, Scalar):
            form = self.scalar(shape)
        elif isinstance(shape, Choice):
            form = self.choice(shape, at)
        elif isinstance(shape, Union):
            form = self.union(shape, at)
        elif isinstance(shape, Ref):
            form = self.reference(shape, at)
        elif not isinstance(shape, (Object, Array)):
            form = self.anything(shape)
        elif at.nesting >= self.plan.nesting:
            return self.text(shape, "it is nested too deep for the target")
        else:
            form = self.object(shape, at) if isinstance(shape, Object) else self.array(shape, at)
        return self.finish(form, shape)

    def finish(self, form: Form, shape: Shape) -> Form:
        if shape.notes or shape.constraints:
            if description := shape.notes.get("description"):
                form.description = "\n".join(dict.fromkeys(filter(None, (description, form.description))))
            constraints = _unmet(form, shape) if isinstance(shape, Object) else shape.constraints
            self.unfinished.append((form, constraints, shape.notes))
        return form

    def text(self, shape: Shape, reason: str) -> Form:
        """The value as a string of JSON, described by its part of the contract."""
        self.losses.append(losses.embedded(shape.pointer, reason))
        form = Text()
        form.description = shape.notes.get("description", "")
        quoted = quoted_schema(pointers.resolve(self.normal, shape.pointer), self.normal)
        form.words.append("Give the value as JSON in a string.")
        form.words += [f"That JSON must follow this schema: {quoted}"] if quoted else []
        return form

    def free_text(self, shape: Shape, what: str) -> Form:
        self.losses.append(losses.embedded(shape.pointer, "the target has no free-form values"))
        form = Text()
        form.words.append(f"Give {what} as JSON in a string.")
        return form

    def anything(self, shape: Shape) -> Form:
        if not isinstance(shape, Anything):
            return self.text(shape, "the contract allows no value here")
        if shape.types != JSON_TYPES:
            return self.free_text(shape, f"any {', '.join(shape.types[:-1])} or {shape.types[-1]}")
        return Form({}) if self.dialect.any_value else self.free_text(shape, "any value (text with its quotes)")

    def scalar(self, shape: Scalar) -> Form:
        if shape.type == "null" and not self.dialect.null_type:
            return Text([None])
        return Form({"type": shape.type})

    def choice(self, shape: Choice, at: _At) -> Form:
        groups = by_type(shape.values)
        null = groups.pop("null", None) is not None
        if not groups:
            return self.scalar(Scalar(shape.pointer, "null"))
        if len(groups) == 1 and not null:
            return self.listing(shape, *groups.popitem())
        options = [Choice(shape.pointer, values, shape.listed_by) for values in groups.values()]
        forms = [self.listing(shape, name, values) for name, values in groups.items()]
        return self.either(shape, [Branch(option) for option in options], forms, at, null=null)

    def listing(self, shape: Choice, name: str, values: list[Json]) -> Form:
        """An `enum` of one type."""
        if name == "boolean" and len(values) == 2:
            return Form({"type": name})
        if name == "number" and all(isinstance(value, int) for value in values):
            name = "integer"
        is_container = name in ("object", "array")
        spared = self.spares_listing(shape, values)
        spellings = [{"const": values[0]}] if shape.listed_by.keyword == "const" and len(values) == 1 else []
        for spelling in () if spared else (*spellings, {"enum": values}):
            keywords = {"type": name, **spelling}
            fact = self.profile.keyword(next(iter(spelling)), keywords)
            if fact.enforced and self.can_quote(values) and (self.dialect.any_value or not is_container):
                return Form(keywords)
        if name not in ("string", "boolean") and not spared:
            form: Form = Text(values)
            if self.can_quote(form.keywords["enum"]):
                return form
        form = Text() if is_container else Form({"type": name})
        form.words += ["Give the value as JSON in a string."] if is_container else []
        keyword, _, home = shape.listed_by
        listed = {keyword: values[0] if keyword == "const" else values}
        self.placer.lose(form, Constraint(keyword, listed, home), "is over the target's budget" if spared else "")
        return form

    def spares_listing(self, shape: Choice, values: list[Json]) -> bool:
        if self.plan.budgets.isdisjoint(_ENUM_BUDGETS):
            return False
        length = sum(len(value) for value in values if isinstance(value, str))
        amounts = (len(values), length, length)
        site = shape.listed_by.pointer
        verdicts = [
            self.plan.spares(budget, site, amount) for budget, amount in zip(_ENUM_BUDGETS, amounts, strict=True)
        ]  # Each budget gets its offer.
        return any(verdicts)

    def can_quote(self, values: list[Json]) -> bool:
        return self.dialect.quotes_in_literals or not any(
            isinstance(value, str) and ('"' in value or "\n" in value) for value in values
        )

    def union(self, shape: Union, at: _At) -> Form:
        if merged := _as_one_choice(shape):
            form = self.choice(merged, at)
            form.description = merged.notes.get("description", "")
        else:
            branches = [branch for branch in shape.branches if not _is_null(branch.shape)]
            null = len(branches) < len(shape.branches)
            if len(branches) > 1 and not self.dialect.unions:
                return self.text(shape, "the target has no unions")
            if len(branches) > 1 and (Budget.UNION_PROPERTIES, shape.pointer) in self.plan.spared:
                return self.text(shape, _OVER_BUDGET)
            if not branches:
                return self.scalar(Scalar(shape.pointer, "null"))
            forms = [self.form(branch.shape, _At(at.level, at.nesting)) for branch in branches]
            form = self.either(shape, branches, forms, at, null=null)
        if shape.exclusive and _may_overlap(shape):
            self.losses.append(losses.lost(shape.exclusive, "is sent as `anyOf`"))
            form.words.append("Must fit exactly one of the alternatives.")
        return form

    def either(self, shape: Shape, branches: list[Branch], forms: list[Form], at: _At, *, null: bool) -> Form:
        counts = null or len(forms) > 1
        harm = (1 if len(forms) == 1 else 2) if at.is_property else 3
        spared = counts and self.plan.spares(Budget.UNION_PROPERTIES, shape.pointer, harm=harm)
        if spared and len(forms) > 1:
            return self.text(shape, _OVER_BUDGET)
        if null and (spared or not self.dialect.null):
            return Listed(Either(branches, forms, self.dialect, null=False), None, self.dialect.one_item)
        return Either(branches, forms, self.dialect, null=null)

    def reference(self, shape: Ref, at: _At) -> Form:
        level = at.level
        if shape.loops and self.plan.levels is not None:
            level += 1
            if level > self.plan.levels:
                return self.text(shape, "the target has no recursion, and this is past the levels that are unrolled")
        elif shape.loops and self.dialect.shallow_recursion:
            self.losses.append(losses.shallow(shape.pointer))
        if not self.dialect.refs:
            return self.form(shape.definition.shape, at._replace(level=level))
        if (slot := self.slots.get((shape.definition, level))) is None:
            name = unused(shape.definition.name + (f"_level_{level + 1}" if level else ""), self.slot_names)
            slot = self.slots[shape.definition, level] = Slot(name)
            self.slot_names.add(name)
            self.waiting.append((slot, shape.definition.shape, level))
        return Link(slot, takes_description=self.dialect.described_refs)

    def array(self, shape: Array, at: _At) -> Form:
        ends = isinstance(shape.items, Nothing)
        if ends and not shape.prefix:
            return self.listing(Choice(shape.pointer, [[]], Constraint("const", {}, shape.pointer)), "array", [[]])
        if shape.prefix and not self.dialect.tuples:
            return self.positions(shape, at)
        prefix = [self.form(each, at.inside) for each in shape.prefix]
        if not ends:
            return Items(prefix, self.form(shape.items, at.inside), {})
        if self.profile.stated("maxItems").enforced:
            return Items(prefix, None, {"maxItems": len(prefix)})
        return Items(prefix, None, {"items": False} if self.dialect.false_schema else {})

    def positions(self, shape: Array, at: _At) -> Form:
        fields = [
            self.field(Property(f"item_{index + 1}", each, index < shape.least), f"item_{index + 1}", at.inside)
            for index, each in enumerate(shape.prefix)
        ]
        if not isinstance(shape.items, Nothing):
            more = Items((), self.form(shape.items, at.inside.inside), {})
            fields.append(Field(Positions.MORE, Positions.MORE, more, required=True))
        elif self.dialect.needs_a_required and not shape.least:
            return self.text(shape, "the target needs a required property in every object")
        form = Positions(Record(fields, self.dialect.closing))
        form.words.append("The items of a list, in order.")
        return form

    def object(self, shape: Object, at: _At) -> Form:
        if not shape.properties and not isinstance(shape.others, Nothing) and not self.keeps_others(shape):
            if _is_free(shape.others) and shape.key is None:
                return self.free_text(shape, "an object")
            return self.entries(shape, at)
        if at.nesting and any((budget, shape) in self.plan.spared for budget in _SIZE_BUDGETS):
            return self.text(shape, _OVER_BUDGET)
        before = self.property_count
        form = self.record(shape, at)
        for budget in _SIZE_BUDGETS if at.nesting else ():
            self.plan.spares(budget, shape, self.property_count - before, harm=1)
        return form

    def keeps_others(self, shape: Object) -> bool:
        """Whether undeclared keys can stand in the wire object as they are."""
        if shape.open_by_default:
            return self.dialect.open_objects
        return self.dialect.other_keys if _is_free(shape.others) else self.dialect.maps

    def record(self, shape: Object, at: _At) -> Form:
        properties = [each for each in shape.properties if not isinstance(resolved(each.shape), Nothing)]
        self.property_count += len(properties)
        rule = self.name_rule(at)
        names = wire_names([each.name for each in properties], rule)
        is_closed = isinstance(shape.others, Nothing)
        keeps_others = not is_closed and self.keeps_others(shape)
        has_extras = not (is_closed or keeps_others or shape.open_by_default)
        needs_required = self.dialect.needs_a_required and not any(each.required for each in properties)
        if needs_required and not properties and not has_extras:
            return self.text(shape, "the target needs a required property in every object")
        fields = [
            self.field(each, name, at.inside, insist=needs_required and name == names[0], owner=shape)
            for each, name in zip(properties, names, strict=True)
        ]
        if keeps_others:
            if _is_free(shape.others):
                opening = {} if self.dialect.open_objects else {"additionalProperties": True}
                return Record(fields, opening, others=Form({}))
            return Record(fields, {}, others=self.form(shape.others, at.inside))
        if not has_extras:
            self.losses += [] if is_closed else [losses.closed(shape.pointer)]
            return Record(fields, self.dialect.closing)
        entries = self.entries(shape, at.inside)
        entries.words.append("Keys that have no property of their own. Leave it empty when there are none.")
        name = unused("additional_properties", {*names, *(each.name for each in shape.properties)})
        required = needs_required or not self.dialect.optional or self.plan.spares(Budget.OPTIONAL_PROPERTIES, shape)
        return Record(fields, self.dialect.closing, extras=Field(name, name, entries, required))

    def name_rule(self, at: _At) -> re.Pattern[str] | None:
        if self.kind != "tool":
            return None
        return self.dialect.nested_name if at.nesting else self.dialect.parameter_name

    def entries(self, shape: Object, at: _At) -> Form:
        key = self.form(shape.key, at) if shape.key and not isinstance(resolved(shape.key), Nothing) else None
        if key is None or not isinstance(resolved(shape.key or shape), (Scalar, Choice)):
            key = Form({"type": "string"})
        form = Entries(key, self.form(shape.others, _At(at.level, at.nesting + 2, True)), self.dialect.closing)
        form.words.append("A map, as a list of entries with distinct keys.")
        return form

    def field(self, item: Property, name: str, at: _At, *, insist: bool = False, owner: Shape | None = None) -> Field:
        form = self.form(item.shape, _At(at.level, at.nesting, is_property=True))
        if name != item.name:
            form.words.append(f"Stands for the key {literal(item.name)}.")
        if item.required:
            return Field(item.name, name, form, required=True)
        site = (item.shape, item.name)
        can_omit = self.dialect.optional and not insist
        if can_omit and Budget.OPTIONAL_PROPERTIES not in self.plan.budgets:
            return Field(item.name, name, form, required=False)
        nullable = not isinstance(form, Text) and _admits_null(item.shape)
        if can_omit and not self.plan.spares(Budget.OPTIONAL_PROPERTIES, site, harm=1 + nullable):
            return Field(item.name, name, form, required=False)
        if nullable and owner and not owner.constraints and _defaults_to_null(item.shape):
            return Field(item.name, name, form, required=True, filler=None, filled=True)
        if not self.dialect.null or self.plan.spares(Budget.UNION_PROPERTIES, site):
            form = Listed(form, ABSENT, self.dialect.one_item)
        elif nullable and not isinstance(form, Listed):
            form = NullForAbsent(Boxed(form, "value", self.dialect.closing), self.dialect)
            form.words.append('Give null to omit it, and {"value": null} to set it to null.')
        else:
            form = NullForAbsent(form, self.dialect)
            form.words.append("Give null to omit it.")
        return Field(item.name, name, form, required=True, filled=True)


def _unmet(form: Form, shape: Object) -> list[Constraint]:
    """The constraints of an object that its form does not already express."""
    if isinstance(form, Record) and form.others:
        forbidden = [each for each in shape.properties if isinstance(resolved(each.shape), Nothing)]
        bans = [Constraint("not", {"not": {"required": [each.name]}}, each.shape.pointer) for each in forbidden]
        return [*shape.constraints, *bans]
    if isinstance(form, Text):
        return list(shape.constraints)
    # The keys of entries have a schema of their own, which holds a lone pattern too.
    met = ("propertyNames", "patternProperties") if shape.keyed_by_pattern else ("propertyNames",)
    return [each for each in shape.constraints if each.keyword not in met]


def _is_free(shape: Shape) -> bool:
    return isinstance(shape, Anything) and shape.types == JSON_TYPES and not shape.constraints


def _is_null(shape: Shape) -> bool:
    shape = resolved(shape)
    if isinstance(shape, Choice):
        return shape.values == [None]
    return isinstance(shape, Scalar) and shape.type == "null" and not shape.constraints


def _admits_null(shape: Shape) -> bool:
    if isinstance(shape, Scalar):
        return shape.type == "null"
    return not isinstance(shape, (Object, Array)) and any(outline.type == "null" for outline in outlines(shape))


def _defaults_to_null(shape: Shape) -> bool:
    """Whether null is the default, and surely valid."""
    target = resolved(shape)
    if shape.notes.get("default", target.notes.get("default", ABSENT)) is not None:
        return False
    if isinstance(target, Union):
        is_shared = target.exclusive is not None and _may_overlap(target)
        return not is_shared and any(_is_null(branch.shape) for branch in target.branches)
    return not target.constraints


def _may_overlap(shape: Union) -> bool:
    groups = [outlines(branch.shape) for branch in shape.branches]
    return any(one.overlaps(other) for ones, others in combinations(groups, 2) for one in ones for other in others)


def _as_one_choice(shape: Union) -> Choice | None:
    """A union of literals as one `enum`, which targets hold more firmly, with a line for each described member."""
    choices = [branch.shape for branch in shape.branches if isinstance(branch.shape, Choice)]
    nulls = [None for branch in shape.branches if isinstance(branch.shape, Scalar) and _is_null(branch.shape)]
    if len(choices) < 2 or len(choices) + len(nulls) < len(shape.branches):
        return None
    values = {literal(value): value for value in (*(each for choice in choices for each in choice.values), *nulls)}
    lines = [
        f"{', '.join(map(literal, choice.values))}: {meaning}"
        for choice in choices
        if (meaning := choice.notes.get("description") or choice.notes.get("title"))
    ]
    listed_by = Constraint("enum", {}, choices[0].listed_by.home)
    return Choice(shape.pointer, list(values.values()), listed_by, notes={"description": "\n".join(lines)})

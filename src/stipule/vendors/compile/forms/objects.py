"""Forms that are objects on the wire."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from stipule.schema.walk import Json, Node
from stipule.vendors.compile.errors import DATA_KEY, DecodeError, EncodeError, Location
from stipule.vendors.compile.forms.base import ABSENT, Form, Link, Slot, Wrapper
from stipule.vendors.compile.outline import Members, Outline


class Field(NamedTuple):
    name: str
    wire_name: str
    form: Form
    required: bool
    """On the wire."""
    filler: Json = ABSENT
    """What `form` encodes for an absent property."""
    filled: bool = False
    """Whether an absent property is sent at all."""


class Record(Form):
    """An object with named properties.

    Its other keys are refused, or stand beside them in the form `others`, or are listed in the property `extras`.
    """

    def __init__(
        self, fields: Sequence[Field], closing: Node, *, others: Form | None = None, extras: Field | None = None
    ) -> None:
        self.fields, self.closing, self.others, self.extras = fields, closing, others, extras
        self.sent = [*fields, extras] if extras else fields
        parts = [field.form for field in self.sent] + ([others] if others else [])
        super().__init__({"type": "object"}, parts, rewrites=any(field.name != field.wire_name for field in fields))

    def structure(self) -> Node:
        node: Node = {"properties": {field.wire_name: field.form.schema() for field in self.sent}}
        required = [field.wire_name for field in self.sent if field.required]
        if required or not self.sent:
            node["required"] = required
        if "additionalProperties" in self.keywords:
            return node  # It came with `patternProperties`.
        if self.others and (others := self.others.schema()):
            node["additionalProperties"] = others
        return node | self.closing

    def outlines(self) -> Iterable[Outline]:
        required = [field for field in self.sent if field.required]
        keys = None if self.others else frozenset(field.wire_name for field in self.sent)
        tags = {field.wire_name: members for field in required if (members := _listed(field.form)) is not None}
        return [Outline("object", None, frozenset(field.wire_name for field in required), keys, tags)]

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def _by_wire_name(self) -> dict[str, Field]:
        return {field.wire_name: field for field in self.sent}

    def encode(self, value: Json) -> Json:
        if not isinstance(value, dict):
            return value
        wire: Node = {}
        for field in self.fields:
            if field.name in value or field.filled:
                try:
                    wire[field.wire_name] = field.form.encode(value.get(field.name, field.filler))
                except EncodeError as error:
                    raise error.within(field.name) from None
        undeclared = {key: item for key, item in value.items() if key not in self._by_name}
        if self.extras:
            if undeclared or self.extras.required:
                wire[self.extras.wire_name] = self.extras.form.encode(undeclared)
        elif undeclared and (self.others is None or not self._by_wire_name.keys().isdisjoint(undeclared)):
            raise EncodeError("has a key that the contract does not declare, and the compiled object is closed")
        elif self.others:
            try:
                wire |= {key: self.others.encode(item) for key, item in undeclared.items()}
            except EncodeError as error:
                raise error.within(DATA_KEY) from None
        return wire

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, dict):
            return wire
        value: Node = {}
        fields = self._by_wire_name
        for key, item in wire.items():
            field = fields.get(key)
            try:
                if field is None:
                    value[key] = self._decode_other(key, item)
                elif field is not self.extras:
                    decoded = field.form.decode(item) if field.form.rewrites else item
                    if decoded is not ABSENT:
                        value[field.name] = decoded
            except DecodeError as error:
                raise error.within(key if field or key in self._by_name else DATA_KEY) from None
        if self.extras and self.extras.wire_name in wire:
            self._add_extras(value, self.extras, wire)
        return value

    def _decode_other(self, key: str, item: Json) -> Json:
        if key in self._by_name:
            raise DecodeError(f'must be named "{self._by_name[key].wire_name}"')
        return self.others.decode(item) if self.others and self.others.rewrites else item

    def _add_extras(self, value: Node, extras: Field, wire: Node) -> None:
        try:
            listed = extras.form.decode(wire[extras.wire_name])
        except DecodeError as error:
            raise error.within(extras.wire_name) from None
        for index, (key, item) in enumerate(listed.items()):
            if key in self._by_name or key in value:
                raise DecodeError("names a key that has a place of its own", (extras.wire_name, index, "key"))
            value[key] = item

    def locate(self, location: Location, wire: Json) -> Location:
        if not location or not isinstance(wire, dict):
            return location
        key, rest = location[0], location[1:]
        if field := self._by_name.get(str(key)):
            inside = field.form.locate(rest, wire[field.wire_name]) if field.wire_name in wire else rest
            return (field.wire_name, *inside)
        if self.extras and (key not in wire or key == self.extras.wire_name):
            return (self.extras.wire_name, *self.extras.form.locate(location, wire.get(self.extras.wire_name, ())))
        return (key, *self.others.locate(rest, wire[key])) if self.others and key in wire else location


class Positions(Wrapper):
    """A tuple as an object with a property for each position, and `more_items` for the rest."""

    MORE = "more_items"

    def __init__(self, record: Record) -> None:
        super().__init__(record, rewrites=True)
        self.names = [field.name for field in record.fields if field.name != self.MORE]
        self.has_more = len(self.names) < len(record.fields)

    def structure(self) -> Node:
        return self.inner.schema()

    def leaves(self) -> list[tuple[Outline, Form]]:
        return [(outline, self) for outline in self.inner.outlines()]

    def encode(self, value: Json) -> Json:
        if not isinstance(value, list) or (len(value) > len(self.names) and not self.has_more):
            raise EncodeError("must be an array that is no longer than the contract allows")
        more = {self.MORE: value[len(self.names) :]} if self.has_more else {}
        return self.inner.encode(dict(zip(self.names, value, strict=False)) | more)

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, dict):
            raise DecodeError("must be an object with a property for each item")
        named = dict(self.inner.decode(wire))
        more = named.pop(self.MORE, []) if self.has_more else []
        if not isinstance(more, list):
            raise DecodeError("must be a list", (self.MORE,))
        if named.keys() != set(self.names if more else self.names[: len(named)]):
            raise DecodeError("must give its items from the first on, with no gap and no other key")
        return [named[name] for name in self.names[: len(named)]] + more

    def locate(self, location: Location, wire: Json) -> Location:
        if not location or not isinstance(index := location[0], int):
            return ()
        head = (self.names[index],) if index < len(self.names) else (self.MORE, index - len(self.names))
        return self.inner.locate((*head, *location[1:]), wire)


def _listed(form: Form) -> Members | None:
    """The wire values of a tag, which is a plain `enum` or `const`, in place or behind a reference."""
    while isinstance(form, (Link, Slot)):
        form = form.inner
    if "enum" not in form.keywords and "const" not in form.keywords:
        return None
    return frozenset(member for outline in form.outlines() for member in outline.members or ())

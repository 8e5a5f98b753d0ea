"""Forms that are lists on the wire."""

from collections.abc import Iterable, Sequence

from stipule.schema.walk import Json, Node
from stipule.vendors.compile.errors import DATA_KEY, DecodeError, EncodeError, Location
from stipule.vendors.compile.forms.base import Form
from stipule.vendors.compile.outline import Outline


class Items(Form):
    """An array as an array. Without `items`, it ends with its prefix."""

    def __init__(self, prefix: Sequence[Form], items: Form | None, ending: Node) -> None:
        super().__init__({"type": "array", **ending}, [*prefix, items] if items else prefix)
        self.prefix, self.items = prefix, items

    def structure(self) -> Node:
        node: Node = {"prefixItems": [form.schema() for form in self.prefix]} if self.prefix else {}
        return node | {"items": self.items.schema()} if self.items else node

    def carries(self, keyword: str) -> str | None:
        return keyword if keyword in ("minItems", "maxItems") else super().carries(keyword)

    def encode(self, value: Json) -> Json:
        if not isinstance(value, list):
            return value
        wire: list[Json] = []
        try:
            for index, item in enumerate(value):
                wire.append(self._at(index).encode(item))
        except EncodeError as error:
            raise error.within(len(wire)) from None
        return wire

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, list):
            return wire
        value: list[Json] = []
        try:
            if self.items and not self.prefix:
                value.extend(map(self.items.decode, wire))
            else:
                for index, item in enumerate(wire):
                    form = self._at(index)
                    value.append(form.decode(item) if form.rewrites else item)
        except DecodeError as error:
            raise error.within(len(value)) from None
        return value

    def locate(self, location: Location, wire: Json) -> Location:
        if not location or not isinstance(index := location[0], int) or index >= len(wire):
            return location
        return (index, *self._at(index).locate(location[1:], wire[index]))

    def _at(self, index: int) -> Form:
        return self.prefix[index] if index < len(self.prefix) else self.items or Form({})


class Entries(Form):
    """A map as a list of objects with a `key` and a `value`."""

    def __init__(self, key: Form, value: Form, closing: Node) -> None:
        super().__init__({"type": "array"}, (key, value), rewrites=True)
        self.key, self.value, self.closing = key, value, closing

    def structure(self) -> Node:
        properties = {"key": self.key.schema(), "value": self.value.schema()}
        return {"items": {"type": "object", "properties": properties, "required": ["key", "value"], **self.closing}}

    def outlines(self) -> Iterable[Outline]:
        return [Outline("array")]

    def carries(self, keyword: str) -> str | None:
        return {"minProperties": "minItems", "maxProperties": "maxItems"}.get(keyword)

    def encode(self, value: Json) -> Json:
        if not isinstance(value, dict):
            raise EncodeError("must be an object")
        try:
            return [{"key": self.key.encode(key), "value": self.value.encode(item)} for key, item in value.items()]
        except EncodeError as error:
            raise error.within(DATA_KEY) from None

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, list):
            raise DecodeError('must be a list of objects with a "key" and a "value"')
        value: Node = {}
        for index, entry in enumerate(wire):
            if not isinstance(entry, dict) or entry.keys() != {"key", "value"}:
                raise DecodeError('must be an object with a "key" and a "value", and nothing else', (index,))
            key = entry["key"]
            if not isinstance(key, str):
                raise DecodeError("must be a string", (index, "key"))
            if key in value:
                raise DecodeError("repeats the key of an earlier entry", (index, "key"))
            try:
                value[key] = self.value.decode(entry["value"]) if self.value.rewrites else entry["value"]
            except DecodeError as error:
                raise error.within(index, "value") from None
        return value

    def locate(self, location: Location, wire: Json) -> Location:
        for index, entry in enumerate(wire):
            if location and entry["key"] == location[0]:
                return (index, "value", *self.value.locate(location[1:], entry["value"]))
        return ()

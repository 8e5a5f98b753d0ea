"""What every form does, and the forms that hold one value."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Final

from stipule.schema.strict_json import JsonError, parse_json
from stipule.schema.walk import Json, Node
from stipule.vendors.compile.errors import DecodeError, EncodeError, Location
from stipule.vendors.compile.outline import JSON_TYPES, Outline, identity, of_members

ABSENT: Final[Any] = object()
"""The value of a property that is left out."""


class Form:
    """As it stands, a value that travels unchanged.

    `decode` is called only where `rewrites` is set. A form leaves a value of the wrong type to the validator if it
    keeps the contract's type, and refuses it otherwise.
    """

    def __init__(self, keywords: Node, parts: Sequence["Form"] = (), *, rewrites: bool = False) -> None:
        self.keywords = keywords
        """The keywords of the wire schema that hold no form."""
        self.parts = parts
        self.rewrites = rewrites or any(part.rewrites for part in parts)
        """Whether this form or one below it changes values. Through references, `spread_rewrites` sets it."""
        self.description = ""
        self.words: list[str] = []
        """Sentences to add to the description."""

    def schema(self) -> Node:
        """A fresh wire schema."""
        return self.described(self.structure())

    def described(self, structure: Node) -> Node:
        node = self.keywords | structure
        if self.description or self.words:
            inner = node.get("description")
            lines = (self.description, inner, " ".join(self.words))
            head = {"type": node["type"], "description": ""} if "type" in node else {"description": ""}
            node = head | node | {"description": "\n".join(dict.fromkeys(filter(None, lines)))}
        return node

    def structure(self) -> Node:
        return {}

    def leaves(self) -> list[tuple[Outline, "Form"]]:
        """The wire values that it may have, each with the form that decodes them."""
        return [(outline, self) for outline in self.outlines()]

    def outlines(self) -> Iterable[Outline]:
        if "enum" in self.keywords or "const" in self.keywords:
            return of_members(self.keywords.get("enum") or [self.keywords["const"]])
        name = self.keywords.get("type")
        return map(Outline, JSON_TYPES if name is None else ["number" if name == "integer" else name])

    def carries(self, keyword: str) -> str | None:
        """The wire keyword that says of the wire value what `keyword` says of the contract's."""
        return None if self.rewrites else keyword

    def encode(self, value: Json) -> Json:
        return value

    def decode(self, wire: Json) -> Json:
        return wire

    def locate(self, location: Location, wire: Json) -> Location:
        """Where in `wire` the model wrote what stands at `location` in its decoded value."""
        return location


class Text(Form):
    """Any value, as a string of JSON."""

    def __init__(self, members: Sequence[Json] = ()) -> None:
        self.spellings = {identity(member): compact(member) for member in members}
        listing = {"enum": list(self.spellings.values())} if members else {}
        super().__init__({"type": "string", **listing}, rewrites=True)

    def encode(self, value: Json) -> Json:
        try:
            return (self.spellings and self.spellings.get(identity(value))) or compact(value)
        except (TypeError, ValueError):
            raise EncodeError("has no JSON form") from None

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, str):
            raise DecodeError("must be a string that holds JSON")
        try:
            return parse_json(wire)
        except JsonError as error:
            raise DecodeError(f"must hold valid JSON, but {error}") from None

    def locate(self, location: Location, wire: Json) -> Location:
        return ()


class Wrapper(Form):
    """A form around one other. As it stands, it adds nothing."""

    def __init__(self, inner: Form, *, rewrites: bool = False) -> None:
        super().__init__({}, (inner,), rewrites=rewrites)
        self.inner = inner

    def leaves(self) -> list[tuple[Outline, Form]]:
        return self.inner.leaves()

    def encode(self, value: Json) -> Json:
        return self.inner.encode(value)

    def decode(self, wire: Json) -> Json:
        return self.inner.decode(wire) if self.inner.rewrites else wire

    def locate(self, location: Location, wire: Json) -> Location:
        return self.inner.locate(location, wire)

    def lifted(self) -> tuple[Node, Node]:
        """The inner schema, and apart from it its description, which reads best on the outside."""
        inner = self.inner.schema()
        return inner, {"description": inner.pop("description")} if "description" in inner else {}


class Slot(Wrapper):
    """An entry of `$defs`. It exists before its content, so that references can loop."""

    def __init__(self, name: str) -> None:
        super().__init__(Form({}))
        self.name = name

    def fill(self, inner: Form) -> None:
        self.inner, self.parts = inner, (inner,)


class Link(Wrapper):
    """A `$ref`."""

    def __init__(self, slot: Slot, *, takes_description: bool) -> None:
        super().__init__(slot)
        self.slot, self.takes_description = slot, takes_description

    def structure(self) -> Node:
        ref = {"$ref": f"#/$defs/{self.slot.name}"}
        is_bare = not self.keywords and (self.takes_description or not (self.description or self.words))
        return ref if is_bare else {"anyOf": [ref]}

    def decode(self, wire: Json) -> Json:
        return self.slot.inner.decode(wire)


class Boxed(Wrapper):
    """A value as the only property of an object."""

    def __init__(self, inner: Form, key: str, closing: Node) -> None:
        super().__init__(inner, rewrites=True)
        self.key, self.closing = key, closing

    def structure(self) -> Node:
        inner, description = self.lifted()
        return {
            "type": "object",
            **description,
            "properties": {self.key: inner},
            "required": [self.key],
            **self.closing,
        }

    def leaves(self) -> list[tuple[Outline, Form]]:
        return [(Outline("object", None, frozenset({self.key}), frozenset({self.key})), self)]

    def encode(self, value: Json) -> Json:
        return {self.key: self.inner.encode(value)}

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, dict) or len(wire) != 1 or self.key not in wire:
            raise DecodeError(f'must be an object whose only key is "{self.key}"')
        try:
            return super().decode(wire[self.key])
        except DecodeError as error:
            raise error.within(self.key) from None

    def locate(self, location: Location, wire: Json) -> Location:
        return (self.key, *self.inner.locate(location, wire[self.key]))


class Listed(Wrapper):
    """A value as a list of one item, with the empty list for `nothing`. It needs neither a union nor null."""

    def __init__(self, inner: Form, nothing: Json, bound: Node) -> None:
        super().__init__(inner, rewrites=True)
        self.nothing = nothing
        self.keywords = {"type": "array", **bound}
        self.words.append(
            f"Give a list of one item, or an empty list {'for null' if nothing is None else 'to omit it'}."
        )

    def structure(self) -> Node:
        inner, description = self.lifted()
        return {**description, "items": inner}

    def leaves(self) -> list[tuple[Outline, Form]]:
        return [(Outline("array"), self)]

    def encode(self, value: Json) -> Json:
        return [] if value is self.nothing else [self.inner.encode(value)]

    def decode(self, wire: Json) -> Json:
        if not isinstance(wire, list) or len(wire) > 1:
            raise DecodeError("must be a list of at most one item")
        try:
            return super().decode(wire[0]) if wire else self.nothing
        except DecodeError as error:
            raise error.within(0) from None

    def locate(self, location: Location, wire: Json) -> Location:
        return (0, *self.inner.locate(location, wire[0])) if wire else ()


def compact(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def spread_rewrites(root: Form) -> None:
    """Sets `rewrites` on every form that leads to one that has it, through loops too."""
    parents: dict[Form, list[Form]] = {root: []}
    waiting = [root]
    while waiting:
        form = waiting.pop()
        for part in form.parts:
            if part not in parents:
                waiting.append(part)
            parents.setdefault(part, []).append(form)
    waiting = [form for form in parents if form.rewrites]
    while waiting:
        for parent in parents[waiting.pop()]:
            if not parent.rewrites:
                parent.rewrites = True
                waiting.append(parent)

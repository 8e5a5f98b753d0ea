"""One side of a comparison."""

from functools import cached_property

from stipule.compat.model import Side
from stipule.compat.tags import TagChange, retagged, with_old_tag
from stipule.schema.drafts import CONSTRAINTS, Draft, draft_of
from stipule.schema.model import Schema
from stipule.schema.walk import Json, Node, types_of, walk
from stipule.values.reading import Reader
from stipule.values.terms import Terms

_ALIKE = {"type", "enum", "properties", "required", "additionalProperties", "patternProperties", "items", "pattern"}
_ALIKE |= {"allOf", "anyOf", "oneOf", "not", "minimum", "maximum", "multipleOf", "uniqueItems"}
_ALIKE |= {end + size for end in ("min", "max") for size in ("Length", "Items", "Properties")}
_ALIKE_AFTER_DRAFT_4 = _ALIKE | {"const", "exclusiveMinimum", "exclusiveMaximum", "propertyNames"}
_ASSERTED_BY_SOME = CONSTRAINTS | {"contentEncoding", "contentMediaType"}


def _reads_alike(part: Node, drafts: tuple[Draft, Draft | None]) -> bool:
    """Whether a part, such as a pasted export, uses only keywords on which the two drafts agree."""
    has_draft_4 = Draft.V4 in drafts
    disputed = _ASSERTED_BY_SOME - (_ALIKE if has_draft_4 else _ALIKE_AFTER_DRAFT_4)
    return None not in drafts and all(
        disputed.isdisjoint(node)
        and not isinstance(node.get("items"), list)
        and not (has_draft_4 and "integer" in types_of(node))
        for _, node in walk(part)
    )


class Version:
    """With `tag`, this is the new side, read as if it still had the old tag."""

    def __init__(self, terms: Terms, schema: Schema, tag: TagChange | None = None) -> None:
        self.schema = schema
        self.normal = with_old_tag(schema.normal, tag) if tag else schema.normal
        self.reader = Reader(terms, self.normal, schema.draft)
        self.term = self.reader.term(self.normal)
        self._tag = tag

    def as_written(self, value: Json) -> Json:
        """From a value of `normal` to one of `schema`."""
        return retagged(value, *self._tag) if self._tag else value

    def without_own_tag(self, value: Json) -> Json:
        """The reverse, for an example or a default."""
        if not (tag := self._tag):
            return value
        if value in (tag.new, [tag.new]):
            return tag.old if value == tag.new else [tag.old]
        return retagged(value, tag.name, tag.new, tag.old)

    @cached_property
    def examples(self) -> list[Json]:
        examples = self.normal.get("examples") if isinstance(self.normal, dict) else None
        return [self.without_own_tag(each) for each in examples] if isinstance(examples, list) else []

    @cached_property
    def mixes_drafts(self) -> bool:
        """Whether a part is judged by another draft than the whole, which the normal form does not record."""
        draft = self.schema.draft
        return any(
            "json-schema.org/draft-0" in node.get("$ref", "")
            or ("$schema" in node and draft_of(node) is not draft and not _reads_alike(node, (draft, draft_of(node))))
            for _, node in self.schema.nodes
        )

    def accepts(self, value: Json) -> bool:
        """The real validator's verdict on a value of `normal`."""
        return self.schema.validator.is_valid(self.as_written(value))

    def side(self, pointer: str) -> Side:
        document, inside = self.schema.origin_normal(pointer)
        return Side(inside, document.span(inside))

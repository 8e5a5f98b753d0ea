"""The schemas that a file or a Python object offers to an import."""

import inspect
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from stipule.adopt.openapi import as_json_schema
from stipule.errors import ContractError, UsageError
from stipule.schema import pointers
from stipule.schema.document import Document
from stipule.schema.drafts import ANNOTATIONS, CONSTRAINTS
from stipule.schema.model import Schema
from stipule.schema.normal import OWN_KEY, normalize
from stipule.schema.references import Loader, SchemaFile
from stipule.schema.rules import INVALID_SCHEMA
from stipule.schema.walk import DEFINITIONS, Json, JsonSchema, Node, walk
from stipule.vendors.definitions import find_definitions

RESULT_PART = ".result"
"""After a tool's name, it picks the schema of what the tool returns."""

_NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}


class Offer(NamedTuple):
    name: str
    part: str | None
    """What picks it after a `#`. None when it is all that its source holds."""
    pointer: str
    read: Callable[[], JsonSchema]
    """The self-contained schema. Reading waits, so that one broken component leaves the others usable."""
    settings: Node


def offers_of_object(reference: str, source: Any) -> list[Offer]:
    """`source` is whatever pydantic can describe, or the value of a file that `offers_of_document` reads."""
    name = reference.rpartition(":")[2].rpartition(".")[2]
    if isinstance(source, (dict, list)):
        return offers_of_document(Document.of(source), name, None)
    try:
        document = Document.of(_pydantic_schema(reference, source))
    except ContractError as error:
        raise UsageError(f"the schema of {reference} is not JSON at {error}") from None
    if not inspect.isfunction(source):
        return [Offer(name, None, "", partial(_whole, document, None), {})]
    read = partial(_described, partial(_whole, document, None), inspect.getdoc(source))
    return [Offer(name, None, "", read, {"kind": "tool", "name": name})]


def _pydantic_schema(reference: str, source: Any) -> Json:
    try:
        if hasattr(source, "model_json_schema"):
            return source.model_json_schema()
        from pydantic import TypeAdapter

        return (source if isinstance(source, TypeAdapter) else TypeAdapter(source)).json_schema()
    except Exception as error:  # A model's own hooks run here, and may raise anything.
        if isinstance(error, ModuleNotFoundError) and error.name == "pydantic":
            raise UsageError(f"reading {reference} needs pydantic 2: install it beside Stipule") from None
        cause = str(error).partition("\n")[0]
        raise UsageError(
            f"pydantic 2 gives no JSON Schema for {reference} ({type(error).__name__}: {cause}): "
            "name a model, dataclass, TypedDict, TypeAdapter or function whose fields JSON can hold"
        ) from error


def offers_of_document(document: Document, name: str, load: Loader | None) -> list[Offer]:
    root = document.value if isinstance(document.value, dict) else {}
    is_openapi = "openapi" in root or "swagger" in root
    if not is_openapi and (found := list(_definitions(document, name))):
        return found
    if not is_openapi and not CONSTRAINTS.isdisjoint(root):
        own = root.get(OWN_KEY)
        return [Offer(name, None, "", partial(_whole, document, load), own if isinstance(own, dict) else {})]
    file = SchemaFile(document)
    return [
        Offer(key, key, pointer, partial(_component, file, pointer, load), {}) for key, pointer in _components(root)
    ]


def _components(root: Node) -> Iterator[tuple[str, str]]:
    for holder in ("/components/schemas", *(f"/{keyword}" for keyword in DEFINITIONS)):
        try:
            held = pointers.resolve(root, holder)
        except LookupError:
            continue
        if isinstance(held, dict):
            yield from ((key, f"{holder}/{pointers.escape(key)}") for key in held if isinstance(held[key], dict))


def _definitions(document: Document, fallback: str) -> Iterator[Offer]:
    for found in find_definitions(document):
        name = found.name or fallback
        embedded = partial(_embedded, document, found.pointer, _NO_ARGUMENTS if found.schema is None else found.schema)
        if found.is_result:
            yield Offer(f"{name}_result", name + RESULT_PART, found.pointer, embedded, {})
        else:
            read = partial(_described, embedded, found.description)
            yield Offer(name, name, found.pointer, read, {"kind": found.kind, "name": name})


def _described(read: Callable[[], JsonSchema], description: str | None) -> JsonSchema:
    """A tool's description stands beside its schema, and a contract's within."""
    schema = read()
    if not description or isinstance(schema, bool):
        return schema
    texts = dict.fromkeys(filter(None, (description, schema.get("description"))))
    return {"description": "", **schema} | {"description": "\n\n".join(texts)}


def _whole(document: Document, load: Loader | None) -> JsonSchema:
    """As written, unless its root only points at a definition, as those of Zod and recursive models do."""
    model = Schema.load(document, load)
    root = model.written
    if isinstance(root, bool) or CONSTRAINTS.intersection(root) != {"$ref"}:
        return root
    target = pointers.from_ref(root["$ref"])
    if not target or "$id" in root:
        return root
    moved = _rooted(SchemaFile(Document("", root)), target, None)
    return moved if isinstance(moved, bool) else moved | {key: root[key] for key in root if key in ANNOTATIONS}


def _component(file: SchemaFile, pointer: str, load: Loader | None) -> JsonSchema:
    return _embedded(file.document, pointer, _rooted(file, pointer, load))


def _rooted(file: SchemaFile, pointer: str, load: Loader | None) -> JsonSchema:
    """The normal form of the subschema at `pointer`, with the definitions that it uses."""
    part = copy(file)
    part.root = file.at(pointer)
    return normalize(part, load).schema


def _embedded(document: Document, pointer: str, schema: JsonSchema) -> JsonSchema:
    _refuse_blank_type(document, schema)
    try:
        return _whole(Document.of(as_json_schema(schema)), None)
    except ContractError as error:
        placed = (replace(each, span=document.span(pointer + each.pointer)) for each in error.findings)
        raise ContractError(*placed) from None


def _refuse_blank_type(document: Document, schema: JsonSchema) -> None:
    """Away from its text, a `type:` left blank would pass for `type: null`."""
    if any(node.get("type", "") is None for _, node in walk(schema)):
        for pointer, extent in document.extents.items():
            if pointer.endswith("/type") and extent.start == extent.end:
                way_out = "name a type, or remove the line"
                raise ContractError(document.finding(INVALID_SCHEMA, "`type` is left blank", pointer, help=way_out))

"""The text of new files: a project's index, a new contract, and a contract's next version."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template

from stipule.contracts.definition import Definition, split_id
from stipule.errors import UsageError
from stipule.files import write_file
from stipule.registry.index import INDEX_NAMES, Index
from stipule.registry.project import EDITOR_FOLDER, Project, has_schema_suffix
from stipule.schema import pointers
from stipule.schema.edits import Edit, edited, rewrite, with_added
from stipule.schema.normal import OWN_KEY
from stipule.schema.own_formats import format_names, format_schema
from stipule.schema.walk import Json
from stipule.schema.yaml_text import write_yaml

_TEMPLATES = Path(__file__).parent / "templates"
_INHERITED = ("owner", "compatibility", "targets", "send")


def from_template(name: str, **values: str) -> str:
    return Template((_TEMPLATES / f"{name}.yaml").read_text("utf-8")).substitute(values)


def add_to_index(root: Path, index: Index, key: str, more: dict[str, Json] | list[Json]) -> None:
    if index.document.text is None:
        write_file(root / INDEX_NAMES[0], write_yaml({"version": 1, key: more}))
    else:
        rewrite(root / index.document.name, with_added(index.document, key, more))


def inherit_policy(root: Path, index: Index, successors: Mapping[str, str]) -> list[str]:
    """Give each old id's successor its entry in the index, less status and consumers. Says what it copied."""
    entries = index.settings.get("contracts", {})
    added = {
        new_id: inherited
        for old_id, new_id in successors.items()
        if new_id not in entries
        and (inherited := {key: held for key, held in entries.get(old_id, {}).items() if key in _INHERITED})
    }
    if added:
        add_to_index(root, index, "contracts", added)
    return [f"Copied {', '.join(keys)} to the entry of {each} in {index.document.name}" for each, keys in added.items()]


def editor_schemas() -> dict[str, str]:
    """The text of each of our formats' JSON Schemas, by file name."""
    return {f"{name}.schema.json": json.dumps(format_schema(name), indent=2) + "\n" for name in format_names()}


def modeline(file: str) -> str:
    """The comment that makes an editor check and complete the contract in `file`."""
    schema = posixpath.relpath(f"/{EDITOR_FOLDER}/contract.schema.json", posixpath.dirname(f"/{file}"))
    return f"# yaml-language-server: $schema={schema}\n"


def contracts_folder(project: Project) -> str:
    """Where a new contract goes."""
    path = re.split(r"[*?]", project.index.paths[0].replace("\\", "/"))[0]
    return posixpath.normpath(posixpath.dirname(path) if has_schema_suffix(path) else path)


def versioned_id(name: str) -> str:
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        raise UsageError(f"{name!r} cannot be an id: use letters, digits, _ and -, as in order_summary_v1")
    return name if split_id(name)[1] is not None else f"{name}_v1"


def next_id(contract: Definition) -> str:
    return f"{contract.family}_v{(1 if contract.version is None else contract.version) + 1}"


def next_version(contract: Definition) -> str:
    """The contract's text under its next id: the same but for the tag, wherever that stands."""
    return edited(contract.model.documents[0], _retagged(contract, next_id(contract)))


def _retagged(contract: Definition, new_id: str) -> Iterator[Edit]:
    document = contract.model.documents[0]
    for pointer, (start, end, _, _) in document.extents.items():
        try:
            value = pointers.resolve(document.value, pointer)
        except LookupError:  # Under a merge key.
            continue
        if not isinstance(value, str):
            continue
        old, new = contract.id, new_id
        if pointer.startswith(f"/{OWN_KEY}/counterexamples/") and value == new_id:
            old, new = new, old  # It showed that another version's tag is refused, and still should.
        elif pointer == f"/{OWN_KEY}/name":
            continue
        is_tag = value == old and (contract.tag is not None or contract.version is not None)
        if is_tag or pointer in ("/$id", "/title") or (pointer.endswith("/$ref") and f"{old}." in value):
            yield Edit(
                start, end, re.sub(rf"(?<![\w&*-]){re.escape(old)}(?![\w-])", new, (document.text or "")[start:end])
            )

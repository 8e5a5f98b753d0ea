"""Finding the project, and the contracts and objects that arguments name."""

import os
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from stipule.contracts.contract import Contract
from stipule.errors import UsageError, unknown_name
from stipule.registry.index import nearest_root
from stipule.registry.project import Project, has_schema_suffix, stem
from stipule.registry.registry import Registry
from stipule.registry.trees import FolderTree, from_os
from stipule.schema.plain import MAX_FILE_BYTES


def _keep_root(ctx: click.Context, _: click.Parameter, root: str | None) -> None:
    if root is not None:
        ctx.find_root().params["root"] = root


root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    expose_value=False,
    is_eager=True,
    callback=_keep_root,
    help="The project's folder. Default: the nearest one upward with registry/index.yaml, else this one.",
)


def named_root() -> Path | None:
    ctx = click.get_current_context(silent=True)
    root = ctx and ctx.find_root().params.get("root")
    return Path(root).resolve() if root else None


def project_root() -> Path:
    return named_root() or nearest_root(Path.cwd()) or Path.cwd()


def open_project() -> Project:
    return Project(FolderTree(project_root()))


def open_registry() -> Registry:
    """Contracts load as they are asked for, so a broken one stands in nobody else's way."""
    return Registry.over(open_project(), str(project_root()))


def complete_ids(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    """Shell completion for an argument that is a contract id."""
    try:
        with ctx.scope(cleanup=False):
            return [each for each in open_project().files if each.startswith(typed)]
    except Exception:  # A prompt is no place for an error message.
        return []


def open_contract(argument: str) -> Contract:
    """The contract that an id, a file, `REV:path` or `REV:id` names."""
    path = Path(argument)
    if path.exists() and not path.is_dir():
        return _contract_in_file(path)
    if ":" in argument:
        return _contract_in_revision(*argument.split(":", 1))
    if has_schema_suffix(argument) or "/" in argument:
        raise UsageError(f"{argument} is not a file: give a contract's id, its file, or REV:path")
    return open_registry()[argument]


def _contract_in_file(path: Path) -> Contract:
    file = path.parent.resolve() / path.name
    root = project_root()
    if not file.is_relative_to(root):
        root = nearest_root(file.parent) or file.parent
    # Findings name files from the project's root, so those of another tree take the way there.
    label = "" if root == project_root() else f"{root.as_posix()}/"
    project = Project(FolderTree(root), label=label)
    with path.open("rb") as stream:
        return project.contract_of(project.parse(file.relative_to(root).as_posix(), stream.read(MAX_FILE_BYTES + 1)))


def _contract_in_revision(revision: str, name: str) -> Contract:
    from stipule.registry.git import GitTree, Repository

    root = project_root()
    repository = Repository(root)
    commit = repository.commit(revision)
    if commit is None:
        raise UsageError(f"{revision}:{name} is no file, and git has no revision {revision!r}: check it, or fetch it")
    project = Project(GitTree(repository, commit, repository.prefix), label=f"{revision}:")
    if not has_schema_suffix(name):
        return project.contract(name)
    whole = GitTree(repository, commit, "")
    # git counts from the top of the repository, and people often from where they stand.
    for file in (repository.top / name, Path.cwd() / name, root / name):
        path = from_os(Path(os.path.relpath(file, repository.top)).as_posix())
        if whole.read(path) is not None:
            if not path.startswith(repository.prefix):
                return Project(whole, label=f"{revision}:").contract_in(path)
            return project.contract_in(path.removeprefix(repository.prefix))
    raise UsageError(
        f"{revision} holds no file {name}: check the path, or name the contract as {revision}:{stem(name)}"
    )


def import_object(reference: str) -> Any:
    """The object that `module:name` names, imported from the working directory."""
    module_name, _, attributes = reference.rpartition(":")
    if not module_name or not attributes:
        raise UsageError(f"{reference!r} is not of the form module:name, such as app.models:Ticket")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        # Standard output is for results, or for a protocol.
        with redirect_stdout(sys.stderr):
            found: Any = import_module(module_name.removesuffix(".py").removeprefix("./").replace("/", "."))
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot import {module_name} from {Path.cwd()}: {type(error).__name__}: {error}") from error
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            raise unknown_name(f"name in {module_name}", attribute, (n for n in dir(found) if not n.startswith("_")))
        found = getattr(found, attribute)
    return found

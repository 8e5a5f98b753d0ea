"""The base: the project as it stood before this change."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stipule.contracts.definition import split_id
from stipule.errors import ContractError, UsageError
from stipule.findings import Finding
from stipule.gate import rules
from stipule.gate.revisions import in_ci, is_base_named_by_ci, named_revision, usual_revision
from stipule.registry.git import GitError, GitTree, Repository
from stipule.registry.index import INDEX_NAMES, Index
from stipule.registry.project import Project, has_schema_suffix, stem
from stipule.registry.trees import FolderTree, Tree


class Base(NamedTuple):
    project: Project | None
    remark: str
    """What the gate compared with, or why with nothing."""
    commit: str | None = None
    findings: tuple[Finding, ...] = ()


NO_BASE = Base(None, "Compared with no base (--no-base), so breaking changes were not looked for.")


def find_base(root: Path, head: Project, against: str | None) -> Base:
    """Raises UsageError for a base that cannot be read, in CI or when it is named."""
    if against is not None and not against.strip():
        raise UsageError("--against is empty: give a git revision or a folder")
    if against and Path(against).is_dir():
        base = _opened(FolderTree(Path(against)), head, f"{Path(against).resolve().as_posix()}/")
        if base.project and base.project.files:
            itself = ", which is this project itself" if Path(against).samefile(root) else ""
            return base._replace(remark=f"Compared with the folder {against}{itself}.")
    try:
        repository = Repository(root)
        revision = named_revision(repository, against) if against else usual_revision(repository)
        if revision.commit is None:
            return Base(None, f"Compared with no base: {revision.description}.")
        base = _in_commit(repository, revision.commit, head)
    except GitError as error:
        if against and Path(against).is_dir():
            raise UsageError(f"the folder {against} holds no contracts: name the root of the base project") from None
        if against or in_ci() or is_base_named_by_ci():
            raise UsageError(f"cannot read the base: {error}. --against also takes a folder") from None
        return Base(None, f"Compared with no base, so breaking changes were not looked for: {error}.")
    empty = "" if base.project and base.project.files else ", which has no contracts yet"
    remark = f"Compared with {revision.description} ({revision.commit[:8]}){empty}.{revision.caution}"
    return base._replace(remark=remark, commit=revision.commit)


def _in_commit(repository: Repository, commit: str, head: Project) -> Base:
    for prefix in _homes(repository, commit, head):
        tree = GitTree(repository, commit, prefix)
        with suppress(GitError):  # A guess, which spares a process. What is needed and missing fails below.
            tree.prefetch([*INDEX_NAMES, *(names[0] for names in head.files.values())])
        base = _opened(tree, head, f"{commit[:8]}:")
        if base.project and base.project.files:
            tree.prefetch([*(names[0] for names in base.project.files.values()), *base.project.shared_files])
            break
    return base


def _homes(repository: Repository, commit: str, head: Project) -> Iterator[str]:
    """Where the project may have stood: where it is now, and then where versions of its contracts vanished from."""
    yield repository.prefix
    gone = list(filter(has_schema_suffix, repository.deleted_since(commit)))
    roots = [path.removesuffix(name) for path in gone for name in INDEX_NAMES if f"/{path}".endswith(f"/{name}")]
    families = {split_id(contract_id)[0] for contract_id in head.files}
    votes: Counter[str] = Counter()
    for path in gone:
        if split_id(stem(path))[0] in families:
            votes.update(root for root in roots if path.startswith(root))
            for folder in {*head.index.paths, "schemas"}:
                if (at := f"/{path}".rfind(f"/{folder.strip('./')}/")) >= 0:
                    votes[path[:at]] += 1
    yield from sorted(votes, key=lambda root: (-votes[root], -len(root), root))


def _opened(tree: Tree, head: Project, label: str) -> Base:
    findings: tuple[Finding, ...] = ()
    try:
        project = Project(tree, label=label)
        index = project.index
        if index.document.text is not None and project.files:
            return Base(project, "")
    except ContractError as error:
        message = (
            f"the base's index is broken, so its contracts count as active, in the default modes: {error.findings[0]}"
        )
        index, findings = Index(), (rules.BASE_UNREADABLE.finding(message),)
    # With no index that leads to contracts, look where they are now too.
    index.paths, index.exclude = [*index.paths, *head.index.paths], [*index.exclude, *head.index.exclude]
    return Base(Project(tree, index, label=label), "", findings=findings)

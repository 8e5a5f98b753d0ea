"""Reading git objects in place: no checkout, no worktree and no network."""

import os
import posixpath
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from stipule.errors import UsageError
from stipule.registry.trees import is_hidden

_LINK, _SUBMODULE = "120000", "160000"


class GitError(UsageError):
    """git is missing, or cannot answer."""


class Repository:
    def __init__(self, folder: Path) -> None:
        """The repository around `folder`. Raises GitError."""
        self.top = folder
        top, prefix, shallow = self.run("rev-parse", "--show-toplevel", "--show-prefix", "--is-shallow-repository")
        self.top = Path(top)
        self.prefix = prefix
        """The path of `folder` from the top: empty, or ending in a slash."""
        self.is_shallow = shallow == "true"

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
        if "GIT_WORK_TREE" not in environment:
            environment.pop("GIT_DIR", None)  # Hooks set it, and git would then take any folder for the top.
        try:
            done = subprocess.run(["git", *arguments], cwd=self.top, env=environment, input=stdin, capture_output=True)
        except FileNotFoundError:
            raise GitError("git is not on the PATH") from None
        if done.returncode:
            raise GitError(" ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split()))
        return done.stdout

    def run(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.output(*arguments)).split("\n")[:-1]

    def commit(self, revision: str) -> str | None:
        """The commit's full id, or None when this clone does not have it."""
        return self._first("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def merge_base(self, commit: str) -> str | None:
        return self._first("merge-base", "HEAD", commit)

    def _first(self, *arguments: str) -> str | None:
        try:
            return self.run(*arguments)[0]
        except GitError:
            return None


class Snapshot:
    """All files of one commit, by their paths from the top of the repository."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository, self.commit = repository, commit
        self.submodules: list[str] = []
        self._blobs: dict[str, bytes] = {}

    @cached_property
    def files(self) -> dict[str, str]:
        """The blob id of each path, with links to files and folders of the commit followed."""
        files, links = {}, {}
        for record in os.fsdecode(self._objects("ls-tree", "-r", "-z", self.commit)).split("\0")[:-1]:
            header, _, path = record.partition("\t")
            mode, _, blob = header.split()
            if mode == _SUBMODULE:
                self.submodules.append(path)
            elif mode == _LINK:
                links[path] = blob
            else:
                files[path] = blob
        self.fetch(links.values())
        for _ in range(2):  # The second round serves a link to a link.
            for path, blob in links.items():
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(self._blobs[blob])))
                if target in files:
                    files[path] = files[target]
                elif not path.startswith(f"{target}/"):
                    files |= {path + old[len(target) :]: files[old] for old in files if old.startswith(f"{target}/")}
        return files

    def read(self, path: str) -> bytes | None:
        if path not in self.files:
            return None
        self.fetch([self.files[path]])
        return self._blobs[self.files[path]]

    def fetch(self, blobs: Iterable[str]) -> None:
        """Read many blobs with one process."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._blobs]
        if not wanted:
            return
        data, start = self._objects("cat-file", "--batch", stdin="\n".join(wanted).encode()), 0
        for blob in wanted:
            body = data.index(b"\n", start) + 1
            size = data[start:body].split()[-1]
            if not size.isdigit():
                raise self._incomplete(f"object {blob[:12]} is missing")
            self._blobs[blob] = data[body : body + int(size)]
            start = body + int(size) + 1

    def _objects(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return self.repository.output(*arguments, stdin=stdin)
        except GitError as error:
            raise self._incomplete(str(error)) from None

    def _incomplete(self, cause: str) -> GitError:
        return GitError(
            f"cannot read the files of commit {self.commit[:12]}: {cause}. "
            f"In a partial clone, `git archive {self.commit[:12]} > /dev/null` fetches them"
        )


class GitTree:
    """The project that stands at `prefix` in a commit."""

    def __init__(self, snapshot: Snapshot, prefix: str) -> None:
        self.snapshot, self.prefix = snapshot, prefix

    def names(self, under: str) -> list[str]:
        files, start = self.snapshot.files, self.prefix + under
        folder = posixpath.join(start, "")
        for submodule in self.snapshot.submodules:
            if folder.startswith(f"{submodule}/") or (under and submodule.startswith(folder)):
                raise GitError(
                    f"{submodule} is a submodule, whose files this commit does not hold: "
                    "check the base out into a folder, and name that with --against"
                )
        if start in files:
            return [under]
        below = (path for path in files if path.startswith(folder))
        return sorted(
            path[len(self.prefix) :] for path in below if not any(map(is_hidden, path[len(folder) :].split("/")))
        )

    def read(self, name: str) -> bytes | None:
        return self.snapshot.read(self.prefix + name)

    def prefetch(self, names: Iterable[str]) -> None:
        self.snapshot.fetch(self.snapshot.files[self.prefix + name] for name in names)

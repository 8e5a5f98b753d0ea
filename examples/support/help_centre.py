"""Searching the files below one folder, and no others."""

import os
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from stipule.tools import ToolError

MAX_MATCHES = 20
MAX_LINE_CHARACTERS = 200
MAX_FILE_BYTES = 1_000_000


def search(root: Path, directory: str, keyword: str, file_extension: str | None = None) -> dict[str, Any]:
    root = root.resolve()
    folder = _inside(root, root / directory)
    if folder is None or not os.path.isdir(folder):
        # One answer for both, so that the model learns nothing of what lies outside.
        raise ToolError('The help centre has no such folder. Use "." to search all of it.')
    ending = f".{file_extension.removeprefix('.').lower()}" if file_extension else ""
    wanted = _folded(keyword)
    found = (
        {"path": file.relative_to(root).as_posix(), "line": number, "text": line.strip()[:MAX_LINE_CHARACTERS]}
        for file in _files(root, folder)
        if file.name.lower().endswith(ending)
        for number, line in enumerate(file.read_text("utf-8-sig", errors="replace").splitlines(), 1)
        if wanted in _folded(line)
    )
    matches = list(islice(found, MAX_MATCHES + 1))
    return {"matches": matches[:MAX_MATCHES], "more": len(matches) > MAX_MATCHES}


def _files(root: Path, folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):  # It does not enter linked folders.
        folders.sort()
        for name in sorted(names):
            file = Path(parent, name)
            if _inside(root, file) and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                yield file


def _inside(root: Path, path: Path) -> Path | None:
    """Links and `..` are followed first. Whole names are compared, so `help-private` is not inside `help`."""
    try:
        real = path.resolve(strict=True)
    except (OSError, RuntimeError, ValueError):  # Missing, a loop of links, or a NUL.
        return None
    return real if real.is_relative_to(root) else None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()

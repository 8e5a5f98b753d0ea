"""Writing files so that a crash never leaves half of one."""

import os
from pathlib import Path

from stipule.errors import UsageError


def write_file(path: Path, text: str, *, replace: bool = False) -> None:
    """Write `text` as UTF-8, line ends untouched. An existing file is refused unless `replace` is set."""
    if path.exists() and not replace:
        raise UsageError(f"{path} already exists: move it away or choose another name")
    if path.exists() and not path.is_file() and not path.is_dir():
        path.write_bytes(text.encode())  # A device or pipe, such as /dev/stdout, must not be renamed over.
        return
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode())
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}. Choose a place that you can write to") from error

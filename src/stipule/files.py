"""Writing files so that a crash never leaves half of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from stipule.errors import UsageError


def write_file(path: Path, text: str, *, replace: bool = False) -> None:
    """Write `text` as UTF-8, line ends untouched. An existing file is refused unless `replace` is set."""
    with writing(path, replace=replace) as write:
        write(text.encode())


@contextmanager
def writing(path: Path, *, replace: bool = False, private: bool = False) -> Iterator[Callable[[bytes], None]]:
    """`write_file` in pieces. The file appears if the block ends well. If `private`, only its owner may read it."""
    with _explained(path):
        if path.exists() and not replace:
            raise UsageError(f"{path} already exists: move it away or choose another name")
        # A device or pipe, such as /dev/stdout, must not be renamed over.
        is_device = path.exists() and not path.is_file() and not path.is_dir()
        real = path if is_device else path.resolve()
        draft = real if is_device else real.parent / f".stipule-{os.urandom(8).hex()}.tmp"
        real.parent.mkdir(parents=True, exist_ok=True)
        stream = open(draft, "wb", opener=partial(os.open, mode=0o600 if private else 0o666))  # noqa: SIM115

    def write(data: bytes) -> None:
        with _explained(path):
            stream.write(data)

    try:
        with _explained(path):
            if real.is_file() and not private:
                draft.chmod(real.stat().st_mode)
        yield write
        with _explained(path):
            stream.close()
            if not is_device:
                draft.replace(real)
    finally:
        with suppress(OSError):  # The first error is the one to tell.
            stream.close()
        if not is_device:
            draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}. Choose a place that you can write to") from error

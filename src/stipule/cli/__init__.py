"""The `stipule` command."""

import atexit
import gc
import io
import sys


def main() -> None:
    # At the usual threshold, collecting takes a tenth of a short run, imports included, and frees nearly nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from stipule.cli.group import cli

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    cli(prog_name="stipule")

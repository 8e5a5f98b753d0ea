"""The options of every command that gives findings, and where its report goes."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from stipule.files import write_file
from stipule.findings import Severity
from stipule.report.json_report import render_json
from stipule.report.model import Report
from stipule.report.paths import relative_to
from stipule.report.text import render_concise, render_text

FORMATS = ("text", "full", "concise", "json")


@dataclass(frozen=True, slots=True)
class Output:
    format: str = "text"
    file: Path | None = None
    color: str = "auto"
    fail_on: Severity = Severity.ERROR
    exit_zero: bool = False

    def emit(self, report: Report) -> int:
        """Write the report, and give the exit code."""
        local = relative_to(report, Path.cwd())
        if self.format == "json":
            text = render_json(local)
        else:
            color = self.color == "always" or (
                self.color == "auto" and sys.stdout.isatty() and "NO_COLOR" not in os.environ
            )
            text = (render_concise if self.format == "concise" else render_text)(local, color=color)
        if self.file:
            write_file(self.file, text, replace=True)
        else:
            sys.stdout.write(text)
        order = list(Severity)
        worst = report.worst
        return int(not self.exit_zero and worst is not None and order.index(worst) <= order.index(self.fail_on))


def report_options(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Adds the report options to a command, which gets them as one argument: `output`."""

    @click.option(
        "--output-format",
        type=click.Choice(FORMATS, case_sensitive=False),
        default="text",
        metavar="FORMAT",
        help=f"One of {', '.join(FORMATS)}. Default: text.",
    )
    @click.option(
        "--output-file",
        type=click.Path(dir_okay=False, allow_dash=True),
        help="Write the report to this file, replacing it.",
    )
    @click.option(
        "--color",
        type=click.Choice(("auto", "always", "never"), case_sensitive=False),
        default="auto",
        help="Default: auto, for a terminal only.",
    )
    @click.option(
        "--fail-on",
        type=click.Choice([severity.value for severity in Severity], case_sensitive=False),
        default="error",
        help="The lowest severity that gives exit code 1. Default: error.",
    )
    @click.option("--exit-zero", is_flag=True, help="Exit with 0 even when there are findings.")
    @wraps(command)
    def with_output(
        *arguments: Any,
        output_format: str,
        output_file: str | None,
        color: str,
        fail_on: str,
        exit_zero: bool,
        **options: Any,
    ) -> int | None:
        file = None if output_file in (None, "-") else Path(str(output_file))
        output = Output(output_format, file, color, Severity(fail_on), exit_zero)
        return command(*arguments, output=output, **options)

    return with_output

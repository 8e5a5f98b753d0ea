import contextlib

import click
import pytest
from click.testing import CliRunner

from stipule.cli.output import report_options
from stipule.report.model import Report


@pytest.fixture
def emit(tmp_path):
    """Runs a command that only reports the given findings, with any report options."""

    def run(findings, *options, env=None, cwd=tmp_path, command="check", **fields):
        @click.command()
        @report_options
        def reporting(output):
            click.get_current_context().exit(output.emit(Report(command=command, findings=findings, **fields)))

        with contextlib.chdir(cwd):
            return CliRunner().invoke(reporting, options, env=env, color=True, catch_exceptions=False)

    return run

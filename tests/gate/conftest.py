import json

import pytest


@pytest.fixture
def gate(project):
    """Runs `stipule check`, and gives its JSON with the exit code and the rules of each severity."""

    def run(*arguments, env=None):
        result = project.run("check", "--output-format", "json", *arguments, env=env)
        assert result.exit_code != 2, result.stderr
        report = json.loads(result.stdout)
        for severity in ("error", "warning", "note"):
            report[severity] = [each["rule"] for each in report["findings"] if each["severity"] == severity]
        assert result.exit_code == bool(report["error"])
        return report

    return run

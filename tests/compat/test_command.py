import json

import pytest


def ticket(levels, tag=None, **further):
    properties = {"level": {"enum": levels}, **further} | ({"version": {"const": tag}} if tag else {})
    return {"type": "object", "properties": properties, "required": ["level"], "additionalProperties": False}


@pytest.fixture
def widened(project):
    project.write("old.yaml", ticket(["low"]))
    project.write("new.yaml", ticket(["low", "high"]))
    return project


@pytest.mark.parametrize(("mode", "exit_code"), [(None, 1), ("full", 1), ("Forward", 1), ("backward", 0), ("none", 0)])
def test_it_fails_when_the_mode_is_broken(widened, mode, exit_code):
    result = widened.run("diff", "old.yaml", "new.yaml", *(["--mode", mode] if mode else []))
    assert result.exit_code == exit_code
    assert '`$.level` can now be "high"' in result.stdout
    assert "update every reader first" in result.stdout


def test_json_holds_verdicts_witnesses_and_findings(widened):
    report = json.loads(widened.run("diff", "old.yaml", "new.yaml", "--output-format", "json").stdout)
    assert report["backward"] == {"verdict": "compatible"}
    assert report["forward"] == {"verdict": "breaking", "path": "$.level", "witness": {"level": "high"}}
    assert [(each["rule"], each["file"]) for each in report["findings"]] == [("enum-value-added", "new.yaml")]


def test_markdown_is_a_migration_guide(widened):
    guide = widened.run("diff", "old.yaml", "new.yaml", "--output-format", "markdown").stdout
    assert "Migrating from `old.yaml` to `new.yaml`" in guide
    assert 'rejected by old readers: `{"level": "high"}`' in guide


def test_an_added_optional_property_passes_and_the_summary_says_why(widened):
    widened.write("new.yaml", ticket(["low"], note={"type": "string"}))
    result = widened.run("diff", "old.yaml", "new.yaml")
    assert (result.exit_code, "may gain optional properties" in result.stdout) == (0, True)


def test_versions_are_compared_without_their_tag_under_the_mode_of_the_index(project):
    project.write("schemas/ticket_v1.yaml", ticket(["low"], "ticket_v1"))
    project.write("schemas/ticket_v2.yaml", ticket(["low", "high"], "ticket_v2"))
    project.write("registry/index.yaml", {"version": 1, "contracts": {"ticket_v1": {"compatibility": "backward"}}})
    result = project.run("diff", "ticket_v1", "ticket_v2")
    assert result.exit_code == 0
    assert "The version tag `version` is set aside" in result.stdout
    assert "1 change, allowed in mode backward." in result.stdout


def test_a_revision_is_read_from_git(project):
    project.write("schemas/ticket_v1.yaml", ticket(["low", "high"]))
    project.commit()
    assert "No changes." in project.run("diff", "HEAD:schemas/ticket_v1.yaml", "ticket_v1").stdout
    project.write("schemas/ticket_v1.yaml", ticket(["low"]))
    assert project.run("diff", "HEAD:schemas/ticket_v1.yaml", "ticket_v1").exit_code == 1


def test_a_broken_file_is_exit_2_with_its_line(widened):
    widened.write("new.yaml", "description: A\ntype: text\n")
    result = widened.run("diff", "old.yaml", "new.yaml")
    assert (result.exit_code, "new.yaml:2:" in result.stderr) == (2, True)

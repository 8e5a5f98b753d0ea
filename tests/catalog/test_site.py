import re

import pytest

from stipule.catalog.fields import fields_of
from stipule.schema.model import Schema

OBJECT = {"type": "object", "properties": {"a": {"type": "string"}}}


def rows(schema):
    return [(each.prefix + each.name, each.type, each.required) for each in fields_of(Schema.of(schema).normal)[1:]]


def test_fields_read_as_paths_with_types():
    schema = {
        "properties": {
            "tags": {"type": "array", "items": {"type": "string"}},
            "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
            "gift": {"anyOf": [{"$ref": "#/$defs/line"}, {"type": "null"}]},
            "id": {"oneOf": [{"type": "integer"}, {"type": "string"}]},
        },
        "allOf": [{"required": ["tags"]}],
        "$defs": {"line": OBJECT},
    }
    assert rows(schema) == [
        ("tags", "array of string", True),
        ("lines", "array of object", False),
        ("lines[]", "object", None),
        ("lines[].a", "string", False),
        ("gift", "object or null", False),
        ("id", "one of 2", False),
        ("id(option 1)", "integer", None),
        ("id(option 2)", "string", None),
    ]
    assert fields_of(Schema.of(schema).normal)[5].same_as == ["lines[]"]


def test_references_that_double_or_recurse_give_a_row_each():
    steps = {f"d{n}": {"properties": {key: {"$ref": f"#/$defs/d{n + 1}"} for key in "ab"}} for n in range(60)}
    assert len(rows({"$ref": "#/$defs/d0", "$defs": steps | {"d60": {"$ref": "#/$defs/d0"}}})) == 120


@pytest.fixture
def build(project):
    project.write("schemas/a_v1.yaml", OBJECT)
    return lambda *options: project.run("catalog", "--output", "site", *options)


def test_a_second_run_removes_its_own_stale_pages_and_nothing_else(build, project):
    old = project.write("schemas/old_v1.yaml", OBJECT)
    build()
    kept = {"site/CNAME": "x", "site/contracts/notes.html": "y"}
    kept["site/contracts/copy.html"] = project.read("site/contracts/old_v1.html")
    for name, text in kept.items():
        project.write(name, text)
    old.unlink()
    assert build().exit_code == 0
    assert not (project.path / "site/contracts/old_v1.html").exists()
    assert {name: project.read(name) for name in kept} == kept


def test_someone_elses_file_in_the_way_stops_the_run(build, project):
    project.write("site/index.html", "mine")
    done = build()
    assert (done.exit_code, project.read("site/index.html")) == (2, "mine")
    assert [each.name for each in (project.path / "site").iterdir()] == ["index.html"]


def test_every_link_leads_to_a_page_whatever_the_ids(build, project):
    for name in ("A_v1", "index", "a b#?%_v1", "đơn_v1"):
        project.write(f"schemas/{name}.yaml", OBJECT)
    assert build("--target", "OpenAI").exit_code == 0
    site = project.path / "site"
    assert len({page.name.casefold() for page in site.glob("contracts/*")}) == 5
    for page in site.rglob("*.html"):
        for name, anchor in re.findall(r'(?:href|src)="(?!data:)([^"#]*)#?([^"]*)"', page.read_text()):
            text = (page.parent / name if name else page).read_text()
            assert not anchor or f'id="{anchor}"' in text


def test_a_target_that_refuses_the_contract_is_shown_not_fatal(build, project):
    project.write("registry/index.yaml", {"version": 1, "targets": ["openai"]})
    assert build().exit_code == 0
    assert ">refused<" in project.read("site/index.html")


def test_an_unknown_target_writes_nothing(build, project):
    assert "did you mean 'openai'?" in build("--target", "opnai").stderr
    assert not (project.path / "site").exists()

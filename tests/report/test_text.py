import pytest

from stipule.findings import Span
from stipule.report.escaping import width
from stipule.report.frames import frame
from tests.report.samples import finding


def test_an_error_has_a_frame_its_facts_and_a_closing_line(emit):
    error = finding(help="release a new version", details={"consumers": ["a", "b"], "witness": {"priority": "urgent"}})
    assert emit([error], remarks=["Compared with main."]).stdout == (
        "error[enum-value-added]: `priority` can now be urgent\n"
        "  --> schemas/ticket_v1.yaml:14:23 (ticket_v1)\n"
        "14 |     enum: [low, high, urgent]\n"
        "   |                       ^^^^^^\n"
        '   = witness: {"priority": "urgent"}\n'
        "   = consumers: a, b\n"
        "   = help: release a new version\n"
        f"   = fingerprint: {error.fingerprint}\n"
        "\n"
        "Compared with main.\n"
        "1 error.\n"
    )


@pytest.mark.parametrize(("witness", "shown"), [(None, "null"), ("", '""'), ([], "[]"), (["a"], '["a"]'), (0, "0")])
def test_any_json_value_is_a_witness(emit, witness, shown):
    assert f"= witness: {shown}\n" in emit([finding(details={"witness": witness})]).stdout


def test_one_fault_on_several_targets_is_one_frame(emit):
    findings = [
        finding(target="openai", message="refused", help="drop it"),
        finding(target="xai", message="refused", help="drop it"),
        finding(target="gemini", message="ignored", help="drop it", details={"source": "its guide"}),
    ]
    text = emit(findings).stdout
    assert text.count("-->") == text.count("help") == 1
    assert "(ticket_v1 for openai, xai, gemini)" in text
    assert "= gemini: ignored\n   = source (gemini): its guide\n" in text
    assert all(f"{each.fingerprint} ({each.target})" in text for each in findings)


def test_a_fault_in_a_shared_file_is_one_frame_and_two_faults_at_one_place_are_two(emit):
    shared = [finding(contract=f"c{n}", target="openai", pointer=f"/{n}") for n in range(5)]
    text = emit([*shared, finding(contract="c0", target="openai", message="another")]).stdout
    assert text.count("-->") == 2
    assert "(c0 and 4 more for openai)" in text
    assert f"{shared[4].fingerprint} (c4 for openai)" in text


def test_errors_come_after_the_notes_which_are_short_and_folded(emit):
    notes = [
        finding("note", rule="lost", target="openai", contract=f"c{n}", span=None, help="no need") for n in range(500)
    ]
    lines = emit([finding(), *notes], checked={each.contract: ["openai"] for each in notes}).stdout.splitlines()
    assert len(lines) < 25
    assert lines[3] == "note[lost]: 497 more notes like these: --output-format concise lists them all"
    assert lines[5].startswith("error[")
    assert len(emit(notes, "--output-format", "concise").stdout.splitlines()) == 501


def test_a_note_on_a_new_version_keeps_its_witness(emit):
    assert "= witness: 1" in emit([finding("note", details={"witness": 1})]).stdout


def test_the_table_has_a_cell_for_each_contract_and_target(emit):
    findings = [finding(), finding("warning", target="gemini"), finding("note", target="openai", contract="order_v1")]
    text = emit(findings, checked={"order_v1": ["openai"], "ticket_v1": ["openai", "gemini"]}).stdout
    assert text.endswith(
        "contract    schema    openai       gemini\n"
        "order_v1    ok        ok, 1 note   -\n"
        "ticket_v1   1 error   ok           1 warning\n"
        "\n"
        "1 error, 1 warning, 1 note in 2 contracts for openai, gemini.\n"
    )


def test_the_table_shows_deleted_contracts_and_all_that_a_shared_change_reaches(emit):
    findings = [finding(contract="gone"), finding("warning", contract="a", details={"contracts": ["a", "b"]})]
    text = emit(findings, checked={"a": [], "b": []}).stdout
    assert "a          1 warning\nb          1 warning\ngone       1 error\n" in text


def test_the_table_of_a_large_registry_shows_only_the_worst(emit):
    checked = {f"c{n}": ["openai"] for n in range(1000)}
    assert emit([], checked=checked).stdout == "No findings in 1,000 contracts for openai.\n"
    findings = [finding("warning", contract=f"c{n}") for n in range(30)] + [finding(contract="c999")]
    table = emit(findings, checked=checked).stdout.split("\n\n")[-2].splitlines()
    assert table[1].split() == ["c999", "1", "error", "ok"]
    assert table[21:] == ["and 980 more contracts: 11 warnings"]


def test_many_targets_become_rows(emit):
    text = emit([finding(target="t3")], command="lint", checked={"ticket_v1": [f"t{n}" for n in range(9)]}).stdout
    assert "target   ticket_v1\nt0       ok\n" in text
    assert "t3       1 error\n" in text


@pytest.mark.parametrize("before", ["\t\t", "日本語: ", "Vie\u0323\u0302t ", "\x1b[2J\u202e", "x" * 1500, "語" * 500])
def test_carets_stand_under_the_fault(before):
    start = len(before) + 1
    shown = frame(Span("a.json", 1, start, 1, start + 5, f"{before}FAULT{'y' * 300}"))
    assert (shown.indent, shown.carets) == (width(shown.line.partition("FAULT")[0]), 5)
    assert len(shown.line) < 130


def test_a_place_past_the_kept_text_gets_no_frame():
    assert frame(Span("a.json", 1, 5000, 1, 5005, "x" * 2000)) is None


def test_a_command_may_bring_its_own_body_and_closing_line(emit):
    own = {"text": ["own \x1b[0m"], "markdown": "*own*", "summary": "Done."}
    done = emit([finding()], **own)
    assert (done.stdout, done.exit_code) == ("own \\u001b[0m\n\nDone.\n", 1)
    assert emit([finding()], "--output-format=markdown", **own).stdout.endswith("**Done.**\n\n*own*\n")

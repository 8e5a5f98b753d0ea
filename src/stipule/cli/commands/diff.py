"""`stipule diff`: what changed between two contracts, whom it breaks, and the value that shows it."""

from collections.abc import Iterator, Sequence

import click

from stipule.cli.output import Output, report_options
from stipule.cli.project import complete_ids, open_contract, open_project, project_root, root_option
from stipule.compat.model import Answer, Change, Verdict
from stipule.contracts.diff import diff
from stipule.findings import Finding, Severity
from stipule.gate.modes import DIRECTIONS, mode_of
from stipule.gate.policy import judge
from stipule.report.escaping import json_text
from stipule.report.markdown import code, inline
from stipule.report.model import Report, counted
from stipule.schema.pointers import display_path
from stipule.schema.walk import Json

_QUESTIONS = {"backward": "Do updated readers take all old data?", "forward": "Do old readers take all new data?"}
_REPLIES = {Verdict.COMPATIBLE: "Yes, proved", Verdict.BREAKING: "No", Verdict.UNKNOWN: "Unknown"}
_HEADINGS = {
    Severity.ERROR: "Changes that break",
    Severity.WARNING: "Changes that need an order of deployment",
    Severity.NOTE: "Changes that need no action",
}
_EXAMPLE_CHARACTERS = 2_000
_EXAMPLE = """\b
Example:
  stipule diff HEAD:ticket_classification_v1 ticket_classification_v1
  stipule diff old.json new.json --mode backward
"""


@click.command("diff", short_help="Show what changed between two contracts, and whom it breaks.", epilog=_EXAMPLE)
@click.argument("old", shell_complete=complete_ids)
@click.argument("new", shell_complete=complete_ids)
@click.option(
    "--mode",
    type=click.Choice(list(DIRECTIONS), case_sensitive=False),
    help="What must hold. backward: updated readers take old data. forward: old readers take new data. full: both. "
    "Default: the mode that the index gives OLD, else full for a response and backward for a tool.",
)
@report_options
@root_option
def command(old: str, new: str, mode: str | None, output: Output) -> int:
    """Show what changed from OLD to NEW, whom it breaks, and a value that shows each break.

    Each is a contract's id, a file, or REV:path. The exit code is 1 when the mode is broken.
    `--output-format markdown` writes a migration guide.
    """
    before, after = open_contract(old), open_contract(new)
    entry = open_project().index.entry(before.id)
    mode = mode or mode_of(before, entry)
    compared = diff(before, after).ignoring_tag
    findings = judge(before, after, entry._replace(compatibility=mode), compared)
    answers = {"backward": compared.backward, "forward": compared.forward}
    remarks = [f"Compared {old} with {new}."]
    if compared.tag is not None:
        remarks.append(f"The version tag `{compared.tag}` is set aside, since two versions always differ in it.")
    remarks += (_in_words(direction, answer) for direction, answer in answers.items())
    facts = {"old": old, "new": new, "mode": mode, "ignored_tag": compared.tag}
    report = Report(
        command="diff",
        findings=findings,
        root=project_root(),
        remarks=remarks,
        facts=facts | {direction: _as_json(answer) for direction, answer in answers.items()},
        summary=_summary(findings, mode, answers),
        markdown="\n\n".join(_guide(old, new, findings, compared.changes)),
    )
    return output.emit(report)


def _in_words(direction: str, answer: Answer) -> str:
    reason = f" At `{display_path(answer.path)}`, {answer.reason}." if answer.reason else ""
    return f"{_QUESTIONS[direction]} {_REPLIES[answer.verdict]} ({direction}: {answer.verdict}).{reason}"


def _as_json(answer: Answer) -> Json:
    if answer.verdict is Verdict.COMPATIBLE:
        return {"verdict": answer.verdict}
    evidence = {"reason": answer.reason} if answer.reason else {"witness": answer.witness}
    return {"verdict": answer.verdict, "path": display_path(answer.path), **evidence}


def _summary(findings: Sequence[Finding], mode: str, answers: dict[str, Answer]) -> str:
    if not findings:
        return "No changes."
    changes = counted(len(findings), "change")
    if errors := sum(finding.severity is Severity.ERROR for finding in findings):
        return f"{changes}, of which mode {mode} forbids {errors:,}."
    is_excused = any(answers[direction].verdict is not Verdict.COMPATIBLE for direction in DIRECTIONS[mode])
    return f"{changes}, allowed in mode {mode}{', where an object may gain optional properties' if is_excused else ''}."


def _guide(old: str, new: str, findings: Sequence[Finding], changes: Sequence[Change]) -> Iterator[str]:
    by_subject = {(change.rule.id, change.subject): change for change in changes}
    if findings:
        yield f"### Migrating from {code(old)} to {code(new)}"
    for severity, heading in _HEADINGS.items():
        if chosen := [finding for finding in findings if finding.severity is severity]:
            yield f"#### {heading}"
            yield "\n".join(
                line for each in chosen for line in _item(each, by_subject.get((each.rule, each.subject or "")))
            )


def _item(finding: Finding, change: Change | None) -> Iterator[str]:
    details = finding.details
    yield f"- {inline(finding.message)} ({code(finding.rule)})"
    if finding.help:
        yield f"  - {inline(finding.help)}"
    for label, answer in (
        (("now rejected", change.backward), ("rejected by old readers", change.forward)) if change else ()
    ):
        if answer.verdict is Verdict.BREAKING:
            text = json_text(answer.witness)
            cut = "..." if len(text) > _EXAMPLE_CHARACTERS else ""
            yield f"  - Example, {label}: {code(text[:_EXAMPLE_CHARACTERS] + cut)}"
    if "undecided" in details:
        yield f"  - Undecided: {inline(details['undecided'])}"
    if "consumers" in details:
        yield f"  - Consumers to check: {', '.join(map(code, details['consumers']))}"
    if finding.span:
        yield f"  - At {code(str(finding.span))}" + (f", was {code(details['was'])}" if "was" in details else "")

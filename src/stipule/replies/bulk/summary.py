"""A run over many replies, put into findings, sentences and records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from stipule.findings import Finding, Span
from stipule.replies.bulk.tally import Failure, Tally, shown
from stipule.replies.result import Violation
from stipule.replies.rules import BY_CODE
from stipule.schema import pointers

Key = TypeVar("Key")


def findings_of(file: str, failure: Failure, contract: str, show_values: bool) -> Iterator[Finding]:
    line, request_id, result, _ = failure
    for error in result.errors:
        path = error.path if show_values else error.safe_path
        message = f"{path}: {_message(error)}" if error.location or error.keyword != result.code else _message(error)
        details: dict[str, Any] = {"code": result.code.value, "path": path, "keyword": error.keyword}
        if request_id is not None:
            details["id"] = request_id
            message += f", in request {shown(request_id)}"
        if show_values and error.keyword not in (result.code, "required", "dependentRequired"):
            details["found"] = shown(error.found)
            message += f", found {details['found']}"
        yield BY_CODE[result.code].finding(
            message,
            pointer=pointers.join(error.location if show_values else error.safe_location),
            contract=result.contract or contract,
            span=Span(file, line, 1, line, 1),
            subject=f"{file}:{line}:{path}:{error.keyword}",
            details=details,
        )


def failure_record(file: str, failure: Failure) -> dict[str, Any]:
    """A line of the failures file, which holds the payload."""
    line, request_id, result, text = failure
    errors = [
        {"path": error.path, "pointer": error.pointer, "keyword": error.keyword, "message": _message(error)}
        for error in result.errors
    ]
    reply = text.decode(errors="backslashreplace")
    return {"file": file, "line": line, "id": request_id, "code": result.code, "errors": errors, "text": reply}


def facts_of(tally: Tally, top: int) -> dict[str, Any]:
    return {
        "replies": tally.replies,
        "passed": tally.replies - tally.failed,
        "failed": tally.failed,
        "failure_rate": tally.failed / tally.replies,
        "codes": dict(_most(tally.codes, len(tally.codes))),
        "paths": [{"path": path, "keyword": word, "count": count} for (path, word), count in _most(tally.paths, top)],
        "illegal_values": [
            {"path": path, "value": value, "count": count} for (path, value), count in _most(tally.illegal_values, top)
        ],
    }


def remarks_of(tally: Tally, top: int) -> list[str]:
    rankings: dict[str, Sequence[tuple[str, int]]] = {
        "Top codes": _most(tally.codes, top),
        "Top paths": [(f"{path} {keyword}", count) for (path, keyword), count in _most(tally.paths, top)],
        "Illegal values": [(f"{value} at {path}", count) for (path, value), count in _most(tally.illegal_values, top)],
    }
    return [
        f"{title}: {', '.join(f'{name} ({count:,})' for name, count in ranking)}"
        for title, ranking in rankings.items()
        if ranking
    ]


def closing_line(tally: Tally, contract: str) -> str:
    replies = f"{tally.replies:,} {'reply' if tally.replies == 1 else 'replies'}"
    rate = 100 * tally.failed / tally.replies
    percent = f"{rate:.1g}" if 0 < rate < 0.1 else f"{rate:.1f}"
    return f"{tally.failed:,} of {replies} failed {contract} (failure rate {percent}%)."


def _message(error: Violation) -> str:
    return error.message.replace("lenient=True", "--lenient") if error.hint else error.message


def _most(counts: Counter[Key], top: int) -> list[tuple[Key, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:top]

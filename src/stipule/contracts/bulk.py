"""Judging a block of stored replies: bare ones, log records, vendors' responses and batch output."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import NamedTuple

from stipule.contracts.definition import Kind
from stipule.contracts.reading import Judge, read_call, read_reply
from stipule.replies.apis.batch import unwrap_line
from stipule.replies.apis.interface import Reply
from stipule.replies.bulk.blocks import Block
from stipule.replies.bulk.fields import Field
from stipule.replies.bulk.tally import Failure, Tally
from stipule.replies.result import Code, Result
from stipule.schema.strict_json import MAX_REPLY_BYTES, JsonError, parse_json


class Judged(NamedTuple):
    file: str
    is_first: bool
    lines: int
    tally: Tally
    failures: list[Failure]
    """Their lines count from the start of the block."""


@dataclass(kw_only=True)
class BlockJudge:
    judge: Judge
    lenient: bool = False
    field: Field | None = None
    unwrap: bool = True
    most_failures: int | None = None
    """How many of a block's failures to keep. All are counted."""

    def __call__(self, block: Block) -> Judged:
        lines = block.data.splitlines() if block.in_lines else [block.data]
        tally, failures, blank = Tally(), list[Failure](), 0
        for number, line in enumerate(lines, 1):
            if block.in_lines and not line.removeprefix(BOM_UTF8).strip():
                blank += 1
                continue
            request_id, result = self._judge(line)
            if not result.ok:
                tally.count_failure(result)
                if self.most_failures is None or len(failures) < self.most_failures:
                    failures.append(Failure(number, request_id, result, line))
        tally.replies = len(lines) - blank
        if block.damage:
            failures.append(Failure(1, None, Result.failure(Code.FAILED, block.damage), b""))
            tally.replies += 1
            tally.count_failure(failures[-1].result)
        return Judged(block.file, block.is_first, len(lines), tally, failures)

    def _judge(self, line: bytes) -> tuple[str | None, Result]:
        reader = self.judge.reader
        if len(line) > MAX_REPLY_BYTES:
            return None, reader.read(line)
        try:
            record = parse_json(line.removeprefix(BOM_UTF8))
        except JsonError as fault:
            if self.field:
                return None, Result.failure(Code.INVALID_JSON, f"the record is not JSON: {fault}")
            return None, reader.read(line, lenient=self.lenient)
        if self.field:
            try:
                record = self.field.of(record)
            except LookupError:
                return None, Result.failure(Code.NO_JSON, f"the record has no field {self.field.name}")
            if isinstance(record, str):
                return None, reader.read(record, lenient=self.lenient)
        if self.unwrap and (batch_line := unwrap_line(record)):
            return batch_line.id, self._judge_response(batch_line.reply)
        return None, reader.check(record)

    def _judge_response(self, reply: Reply) -> Result:
        """A turn may hold parallel calls. Each call of this tool must pass, and the others are not ours to judge."""
        if reply.code is Code.OK and self.judge.kind is Kind.TOOL:
            results = [read_call(call, reply, self.judge) for call in reply.calls if call.name == self.judge.name]
            if results:
                return min(results, key=bool)
        return read_reply(reply, self.judge, lenient=self.lenient)

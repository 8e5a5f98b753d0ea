"""Anthropic Messages: `client.messages.create`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stipule.replies.apis.interface import Api, Declaration, Fields, RawCall, Reply, ToolOutput
from stipule.replies.apis.objects import fields_of, replayed
from stipule.replies.result import Code


class Anthropic(Api):
    name = "anthropic"
    source = "anthropic 2.25.0, types/ and types/beta/, 2027-01-02"
    stops: ClassVar[Mapping[Any, Code]] = {
        "end_turn": Code.OK,
        "tool_use": Code.OK,
        "max_tokens": Code.TRUNCATED,
        "stop_sequence": Code.TRUNCATED,
        "model_context_window_exceeded": Code.TRUNCATED,
        "refusal": Code.REFUSAL,
        "schema_enforcement_failed": Code.MALFORMED,
        "pause_turn": Code.PENDING,
        "server_timeout": Code.PENDING,
        "compaction": Code.PENDING,
    }
    promising_calls = frozenset({"tool_use"})
    resent_to_go_on = frozenset({"pause_turn"})

    def output_request(self, output: Declaration) -> Fields:
        return {"output_config": {"format": {"type": "json_schema", "schema": output.schema}}}

    def tools_request(self, tools: Sequence[Declaration]) -> Fields:
        return {
            "tools": [
                {**tool.heading(), "input_schema": tool.schema, **({"strict": True} if tool.strict else {})}
                for tool in tools
            ]
        }

    def force(self, request: Fields, name: str | None) -> None:
        request["tool_choice"] = {"type": "tool", "name": name} if name else {"type": "any"}

    def recognises(self, response: Fields) -> bool:
        return "stop_reason" in response or (response.get("type") == "message" and "content" in response)

    def read_stop(self, response: Fields) -> Reply:
        reason = response["stop_reason"]
        # It is null while a stream is under way, and stays so if the stream breaks.
        return Reply(Code.PENDING) if reason is None else self.stopped_for(reason)

    def read_content(self, response: Fields, reply: Reply) -> None:
        texts, calls = [], []
        for block in map(fields_of, response["content"]):
            kind = block["type"]
            if kind == "text":
                texts.append(block["text"])
            elif kind == "tool_use":
                calls.append(RawCall(block["id"], block["name"], block["input"]))
            elif kind.endswith("_tool_result"):
                texts.clear()  # What came before a server tool ran was commentary.
        reply.text, reply.calls = "".join(texts), calls

    def turn(self, response: Fields) -> list[Fields]:
        blocks = map(replayed, response["content"])
        # The API may send a blank text block, and refuses to be sent one.
        return [{"role": "assistant", "content": [each for each in blocks if each.get("text", "-").strip()]}]

    def results(self, outputs: Sequence[ToolOutput]) -> list[Fields]:
        blocks = [
            {"type": "tool_result", "tool_use_id": each.call_id, "content": each.text, "is_error": each.is_error}
            for each in outputs
        ]
        return [{"role": "user", "content": blocks}]

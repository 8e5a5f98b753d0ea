"""OpenAI Chat Completions, and the many servers that copy it: `client.chat.completions.create`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stipule.replies.apis.interface import Api, Declaration, Fields, RawCall, Reply, ToolOutput
from stipule.replies.apis.objects import fields_of, replayed
from stipule.replies.result import Code

# Fields of a response's message that a request's message does not have.
_NOT_SENT_BACK = ("annotations", "parsed")


class OpenAIChat(Api):
    name = "openai-chat"
    source = "openai 3.77.0, types/chat/, 2027-01-02"
    stops: ClassVar[Mapping[Any, Code]] = {
        "stop": Code.OK,
        "tool_calls": Code.OK,
        "function_call": Code.OK,
        "length": Code.TRUNCATED,
        "content_filter": Code.BLOCKED,
    }
    promising_calls = frozenset({"tool_calls", "function_call"})
    arguments_are_text = True
    choices = "choices"

    def output_request(self, output: Declaration) -> Fields:
        shape = {"name": output.name, "strict": output.strict, "schema": output.schema}
        return {"response_format": {"type": "json_schema", "json_schema": shape}}

    def tools_request(self, tools: Sequence[Declaration]) -> Fields:
        return {
            "tools": [
                {"type": "function", "function": {**tool.heading(), "parameters": tool.schema, "strict": tool.strict}}
                for tool in tools
            ]
        }

    def force(self, request: Fields, name: str | None) -> None:
        request["tool_choice"] = {"type": "function", "function": {"name": name}} if name else "required"

    def recognises(self, response: Fields) -> bool:
        return "choices" in response

    def read_stop(self, response: Fields) -> Reply:
        return self.stopped_for(fields_of(response["choices"][0]).get("finish_reason"))

    def read_content(self, response: Fields, reply: Reply) -> None:
        # A stream's last chunk has a stop reason and no message, and must not pass for an empty reply.
        message = fields_of(fields_of(response["choices"][0])["message"])
        content = message.get("content") or ""
        refused = message.get("refusal")
        if not isinstance(content, str):
            parts = list(map(fields_of, content))
            refused = refused or any(part["type"] == "refusal" for part in parts)
            content = "".join([part["text"] for part in parts if part["type"] == "text"])
        if refused and reply.code is not Code.BLOCKED:
            reply.code, reply.reason = Code.REFUSAL, "refusal"
        reply.text = content
        if calls := message.get("tool_calls"):
            reply.calls = [_call(fields_of(call)) for call in calls]
        elif lone := message.get("function_call"):
            reply.calls = [_call({"function": lone})]

    def turn(self, response: Fields) -> list[Fields]:
        # Unknown fields stay: some servers demand their `reasoning_content` or signatures back.
        message = replayed(fields_of(response["choices"][0])["message"])
        for key in _NOT_SENT_BACK:
            message.pop(key, None)
        if not message.get("tool_calls"):
            message.pop("tool_calls", None)
        for call in message.get("tool_calls", ()):
            call.get("function", {}).pop("parsed_arguments", None)
        return [{"role": "assistant", "content": None} | message]

    def results(self, outputs: Sequence[ToolOutput]) -> list[Fields]:
        return [
            {"role": "function", "name": each.name, "content": each.text}
            if each.call_id is None
            else {"role": "tool", "tool_call_id": each.call_id, "content": each.text}
            for each in outputs
        ]


def _call(call: Fields) -> RawCall:
    kind = call.get("type") or "function"
    held = fields_of(call[kind])
    name = held["name"] if kind == "function" else f"{kind}.{held['name']}"
    return RawCall(call.get("id"), name, held.get("arguments"))

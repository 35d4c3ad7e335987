"""The adapter for Gemini CLI."""

from agentgit.agents.adapter import Adapter
from agentgit.model.client_events import ClientEvent, Compacted, ModelCalled
from agentgit.model.json_hash import json_hash
from agentgit.model.record import Json
from agentgit.service.known_clients import CLIENTS

_SUMMARY_TAG = "<state_snapshot>"
_OPENING_MESSAGES = 3  # a summary is among these
_STATUS_LINES = 6  # the most that it adds after a command's output


class GeminiAdapter(Adapter):
    """Gemini CLI shows its model, and its compactions, only in the requests that it sends."""

    client = CLIENTS["gemini"]
    file_fields = (*Adapter.file_fields, "absolute_path")

    def model(self) -> str:
        return super().model() or self.payload.section("llm_request").text("model")

    def model_call(self) -> ClientEvent:
        """After a compaction, every request opens with the same summary."""
        messages = self.payload.section("llm_request").items("messages")
        for message in messages[:_OPENING_MESSAGES]:
            if _SUMMARY_TAG in str(message):
                return Compacted(json_hash(message))
        return ModelCalled()

    def command_folder(self) -> str:
        return self.tool_input.text("dir_path")

    def prompt(self) -> str:
        """What hooks added at the session's start comes first, and is not the person's."""
        return super().prompt().rpartition("</hook_context>")[2].strip()

    def command_output(self) -> str:
        return self.tool_response.text("llmContent").replace("Output: ", "", 1)

    def command_failed(self) -> bool | None:
        """It adds the exit code after the output, unless that is 0."""
        last_lines = self.command_output().splitlines()[-_STATUS_LINES:]
        return any(line.startswith("Exit Code: ") and line != "Exit Code: 0" for line in last_lines)

    def original(self) -> bytes | None:
        return self.tool_response.section("returnDisplay").file_bytes("originalContent")

    def amended_by_user(self) -> bool:
        counts = self.tool_response.section("returnDisplay").section("diffStat")
        return counts.flag("user_added_lines")

    def hold_back(self, text: str) -> Json:
        return {"decision": "deny", "reason": text}

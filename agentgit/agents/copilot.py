"""The adapter for GitHub Copilot CLI."""

import os
import re

from agentgit.agents.adapter import Adapter
from agentgit.agents.payload import Payload
from agentgit.agents.transcript_tail import last_entry_with
from agentgit.model.record import Json
from agentgit.service.known_clients import CLIENTS

_STATUS_LINE = r"<[^<>\n]*exit code (-?\d+)>\s*$"
_ENTRIES_WITH_MODEL = ("session.start", "session.model_change", "assistant.message")


class CopilotAdapter(Adapter):
    """Under Claude Code's names for events, Copilot uses its names for tools too.

    Two events have no such name. Their payloads are in camel case, and do not name the event.
    """

    client = CLIENTS["copilot"]
    content_fields = ("file_text",)
    old_fields = ("old_str",)
    new_fields = ("new_str",)
    max_reply_bytes = 9_000  # it cuts at 10 KB

    def __init__(self, payload: Payload) -> None:
        super().__init__(payload)
        if payload.text("transformedPrompt"):
            self.event_name = "userPromptTransformed"
        elif payload.text("agentName") and not self.event_name:
            self.event_name = "subagentStart"

    def session_id(self) -> str:
        """A subagent has a session id of its own, but works for its parent's."""
        return self.payload.text("parent_agent_id", "parentAgentId", "session_id", "sessionId")

    def subagent(self) -> str:
        return self.payload.text("agent_id", "agentId")

    def model(self) -> str:
        """Its payloads do not name it."""
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        transcript = os.path.join(home, "session-state", self.session_id(), "events.jsonl")
        entry = last_entry_with(transcript, *(f'"type":"{kind}"' for kind in _ENTRIES_WITH_MODEL))
        return entry.section("data").text("model", "newModel", "selectedModel")

    def prompt(self) -> str:
        """A subagent's prompt holds the brief, and so would sound like each dead end in it."""
        return "" if self.subagent() else super().prompt()

    def may_be_sent_back(self) -> bool:
        return super().may_be_sent_back() and not self.subagent()

    def command_output(self) -> str:
        return re.sub(_STATUS_LINE, "", self._result()) or super().command_output()

    def command_failed(self) -> bool | None:
        status = re.search(_STATUS_LINE, self._result())
        return status[1] != "0" if status else None

    def _result(self) -> str:
        return self.payload.section("tool_result").text("text_result_for_llm")

    def add_context(self, text: str) -> Json:
        if prompt := self.payload.text("transformedPrompt"):
            return {"modifiedTransformedPrompt": f"{prompt}\n\n{text}"}
        return {"additionalContext": text}

    def hold_back(self, text: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": text}

"""The adapter for Cursor. It is written from Cursor's documentation."""

import json

from agentgit.agents.adapter import Adapter
from agentgit.agents.payload import Payload
from agentgit.model.record import Json
from agentgit.service.known_clients import CLIENTS

_HELD_BACK_FOR_USER = "agentgit showed the agent earlier records about this file"


class CursorAdapter(Adapter):
    """Cursor has its own names for a session and its folder, and its own replies."""

    client = CLIENTS["cursor"]

    def session_id(self) -> str:
        return self.payload.text("conversation_id") or super().session_id()

    def folder(self) -> str:
        roots = self.payload.items("workspace_roots")
        first_root = str(roots[0]) if roots else ""
        return super().folder() or first_root

    def may_be_sent_back(self) -> bool:
        if self.payload.flag("loop_count") or self.payload.text("status") in ("aborted", "error"):
            return False
        return super().may_be_sent_back()

    def command_folder(self) -> str:
        return self.tool_input.text("working_directory", "cwd")

    def command_output(self) -> str:
        result = self._command_result()
        streams = (result.text("stdout", "output"), result.text("stderr"))
        return super().command_output() or "\n".join(filter(None, streams))

    def command_failed(self) -> bool | None:
        return self._command_result().flag("exitCode")

    def _command_result(self) -> Payload:
        """The result is JSON inside a string."""
        try:
            return Payload(json.loads(self.payload.text("tool_output")))
        except (ValueError, RecursionError):
            return Payload(None)

    def new_content(self) -> str:
        return super().new_content() or self.tool_input.text("contents")

    def add_context(self, text: str) -> Json:
        return {"additional_context": text}

    def hold_back(self, text: str) -> Json:
        return {"permission": "deny", "agent_message": text, "user_message": _HELD_BACK_FOR_USER}

    def send_back(self, text: str) -> Json:
        return {"followup_message": text}

"""The adapter for Cursor. It is written from Cursor's documentation."""

import os

from agentgit.agents.adapter import Adapter
from agentgit.model.record import Json
from agentgit.service.known_clients import CLIENTS, has_own_hooks

_HELD_BACK_FOR_USER = "agentgit showed the agent earlier records about this file"


class CursorAdapter(Adapter):
    """Cursor has its own names for a session and its folder, and its own replies."""

    client = CLIENTS["cursor"]
    content_fields = ("content", "contents")
    may_lack_start = True  # its cloud agents get none

    def session_id(self) -> str:
        return self.payload.text("conversation_id") or super().session_id()

    def folder(self) -> str:
        """Of several roots, one that is connected comes first, and then any checkout."""
        roots = self._roots()
        checkouts = [root for root in roots if os.path.exists(os.path.join(root, ".git"))]
        return super().folder() or next(iter(self._connected_roots() + checkouts + roots), "")

    def other_folders(self) -> list[str]:
        own = os.path.abspath(self.folder())
        return [root for root in self._connected_roots() if root != own]

    def _roots(self) -> list[str]:
        roots = self.payload.items("workspace_roots")
        return [os.path.abspath(root) for root in roots if isinstance(root, str)]

    def _connected_roots(self) -> list[str]:
        return [root for root in self._roots() if has_own_hooks(self.client.name, root)]

    def may_be_sent_back(self) -> bool:
        if self.payload.flag("loop_count") or self.payload.text("status") in ("aborted", "error"):
            return False
        return super().may_be_sent_back()

    def command_folder(self) -> str:
        return self.tool_input.text("working_directory", "cwd")

    def command_output(self) -> str:
        result = self.payload.decoded("tool_output")
        streams = (result.text("stdout", "output"), result.text("stderr"))
        return super().command_output() or "\n".join(filter(None, streams))

    def command_failed(self) -> bool | None:
        return self.payload.decoded("tool_output").flag("exitCode")

    def add_context(self, text: str) -> Json:
        return {"additional_context": text}

    def hold_back(self, text: str) -> Json:
        return {"permission": "deny", "agent_message": text, "user_message": _HELD_BACK_FOR_USER}

    def send_back(self, text: str) -> Json:
        return {"followup_message": text}

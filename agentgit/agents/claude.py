"""The adapter for Claude Code."""

from agentgit.agents.adapter import Adapter
from agentgit.service.known_clients import CLIENTS


class ClaudeAdapter(Adapter):
    """Claude Code reports, after an edit, what the file held before it."""

    client = CLIENTS["claude"]
    file_fields = (*Adapter.file_fields, "notebook_path")

    def original(self) -> bytes | None:
        if self.tool_response.text("type") == "create":
            return b""
        return self.tool_response.file_bytes("originalFile")

    def amended_by_user(self) -> bool:
        return self.tool_response.flag("userModified")

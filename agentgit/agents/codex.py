"""The adapter for Codex."""

from agentgit.agents.adapter import Adapter
from agentgit.model import codex_patch
from agentgit.service.known_clients import CLIENTS


class CodexAdapter(Adapter):
    """Codex edits by sending a patch, which may name several files, as a tool's `command`."""

    client = CLIENTS["codex"]

    def files(self) -> list[str]:
        return super().files() or codex_patch.patched_files(self.tool_input.text("command"))

    def old_lines(self) -> list[str]:
        return codex_patch.old_lines(self.tool_input.text("command"))

    def command_folder(self) -> str:
        return self.tool_input.text("workdir")

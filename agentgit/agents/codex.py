"""The adapter for Codex."""

from agentgit.agents.adapter import Adapter
from agentgit.model import codex_patch
from agentgit.model.file_edit import FileEdit
from agentgit.service.known_clients import CLIENTS


class CodexAdapter(Adapter):
    """Codex edits by sending a patch, which may name several files, as a tool's `command`."""

    client = CLIENTS["codex"]

    def files(self) -> list[str]:
        return super().files() or codex_patch.patched_files(self.tool_input.text("command"))

    def old_lines(self) -> list[str]:
        return codex_patch.old_lines(self.tool_input.text("command"))

    def edits(self) -> list[FileEdit]:
        return codex_patch.file_edits(self.tool_input.text("command"))

    def command_failed(self) -> bool | None:
        return None  # its hooks get a command's output without the exit code

    def command_folder(self) -> str:
        return self.tool_input.text("workdir")

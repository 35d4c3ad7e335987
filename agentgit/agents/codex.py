"""The adapter for Codex."""

from agentgit.agents.adapter import Adapter
from agentgit.agents.transcript_tail import last_entry_with
from agentgit.service.known_clients import CLIENTS, SHELL


class CodexAdapter(Adapter):
    """Codex tells its hooks neither where a command runs nor how it ended."""

    client = CLIENTS["codex"]
    max_reply_bytes = 9_000  # it cuts at about 2,500 tokens, of four bytes each

    def command_failed(self) -> bool | None:
        return None

    def command_folder(self) -> str:
        """The transcript has the call as the model made it, with its `workdir`."""
        told = self.tool_input.text("workdir")
        if told or self.action != SHELL:
            return told
        # In that line the id follows the arguments, a string; in a result's line it does not.
        mark = f'}}","call_id":"{self.payload.text("tool_use_id")}"'
        call = last_entry_with(self.payload.text("transcript_path"), mark).section("payload")
        return call.decoded("arguments").text("workdir")

"""The adapter for OpenCode, whose payloads come from `clients/opencode_plugin.js`."""

from agentgit.agents.adapter import Adapter, neutral_reply
from agentgit.model.client_events import Reply
from agentgit.model.record import Json
from agentgit.service.known_clients import CLIENTS


class OpenCodeAdapter(Adapter):
    """The plugin passes a tool's arguments and result on as OpenCode gives them."""

    client = CLIENTS["opencode"]
    file_fields = ("filePath",)
    old_fields = ("oldString",)
    new_fields = ("newString",)

    def command_folder(self) -> str:
        return self.tool_input.text("workdir")

    def command_output(self) -> str:
        return self.tool_response.text("output")

    def command_failed(self) -> bool | None:
        return self.tool_response.flag("exit")

    def render(self, reply: Reply) -> Json:
        return neutral_reply(reply)

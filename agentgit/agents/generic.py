"""The adapter for any other client: agentgit's own hook format, which docs/clients.md defines."""

import os
import re

from agentgit.agents.adapter import neutral_reply
from agentgit.agents.payload import Payload
from agentgit.errors import AgentGitError
from agentgit.model import client_events as events
from agentgit.model.file_edit import FileEdit, Replacement
from agentgit.model.ids import SessionId
from agentgit.model.json_hash import json_hash
from agentgit.model.record import Json

_CLIENT_NAME = "[a-z0-9][a-z0-9._-]{0,63}"
_EVENTS = (
    "start, subagent_start, prompt, compact, after_read, before_edit, after_edit, "
    "before_command, after_command, before_mcp_call, stop"
)


class GenericAdapter:
    """Whoever writes these payloads can mend them, so a wrong one is an error, not passed over."""

    def __init__(self, payload: Payload) -> None:
        self.payload = payload
        self.folder = os.path.abspath(payload.text("cwd"))

    def session(self) -> events.ClientSession:
        client = _required(self.payload, "client")
        if not re.fullmatch(_CLIENT_NAME, client):
            raise AgentGitError('"client" is not a plain name; use a-z, 0-9, ".", "_" and "-"')
        return events.ClientSession(
            client=client,
            runtime=client,
            id=SessionId(_required(self.payload, "session").strip()),
            subagent=self.payload.text("subagent"),
            model=self.payload.text("model"),
            folder=self.folder,
            may_lack_start=True,
        )

    def other_folders(self) -> list[str]:
        return []

    def event(self) -> events.ClientEvent:
        payload = self.payload
        match name := _required(payload, "event"):
            case "start":
                return events.SessionStarted()
            case "subagent_start":
                return events.SubagentStarted()
            case "prompt":
                return events.PromptSubmitted(payload.text("prompt"))
            case "compact":
                return events.Compacted()
            case "after_read":
                return events.AfterRead(self._files())
            case "before_edit" | "after_edit":
                return self._edit_event(is_before=name == "before_edit")
            case "before_command" | "after_command":
                return self._command_event(is_before=name == "before_command")
            case "before_mcp_call":
                arguments = payload.section("arguments").fields
                return events.BeforeMcpCall(_required(payload, "tool"), arguments)
            case "stop":
                return events.Stopping(may_be_sent_back=not payload.flag("final"))
        raise AgentGitError(f"{name[:40]!r} is not an event; use one of {_EVENTS}")

    def render(self, reply: events.Reply) -> Json:
        return neutral_reply(reply)

    def _entries(self) -> list[Payload]:
        entries = [Payload(item) for item in self.payload.items("files")]
        if not entries:
            raise AgentGitError('this event needs "files"; give a list of {"path": ...}')
        return entries

    def _files(self) -> list[str]:
        names = dict.fromkeys(_required(entry, "path") for entry in self._entries())
        return [os.path.join(self.folder, name) for name in names]

    def _edit_event(self, is_before: bool) -> events.ClientEvent:
        files = self._files()
        call_id = json_hash(self.payload.text("call") or files)
        edits = tuple(edit.under(self.folder) for edit in map(_edit_in, self._entries()) if edit)
        if not is_before:
            return events.AfterEdit(call_id, files, edits=edits)
        content = edits[0].content if len(edits) == 1 else ""
        old_lines = [line for entry in self._entries() for line in entry.text("old").splitlines()]
        return events.BeforeEdit(call_id, files, content or "", tuple(old_lines), edits)

    def _command_event(self, is_before: bool) -> events.ClientEvent:
        command = _required(self.payload, "command")
        call_id = json_hash(self.payload.text("call") or command)
        folder = os.path.join(self.folder, self.payload.text("workdir"))
        if is_before:
            return events.BeforeCommand(call_id, command, folder)
        code = self.payload.fields.get("exit_code")
        if code is not None and not isinstance(code, int):
            raise AgentGitError('"exit_code" is not a whole number; give one, or leave it out')
        failed = None if code is None else code != 0
        output = self.payload.text("output")
        return events.AfterCommand(call_id, command, folder, True, output, failed)


def _required(payload: Payload, name: str) -> str:
    text = payload.text(name)
    if not text.strip():
        raise AgentGitError(f'the payload lacks "{name}"; give it as a string')
    return text


def _edit_in(entry: Payload) -> FileEdit | None:
    content = entry.fields.get("content")
    if isinstance(content, str):
        return FileEdit(entry.text("path"), content)
    if entry.text("old", "new"):
        replacement = Replacement(entry.text("old"), entry.text("new"), entry.flag("all"))
        return FileEdit(entry.text("path"), replacements=(replacement,))
    return None

"""What all adapters share: most clients copy the payloads and replies of Claude Code's hooks."""

import os

from agentgit.agents.payload import Payload
from agentgit.model import codex_patch
from agentgit.model.client_events import (
    AfterCommand,
    AfterEdit,
    AfterRead,
    BeforeCommand,
    BeforeEdit,
    BeforeMcpCall,
    ClientEvent,
    ClientSession,
    Compacted,
    Effect,
    ModelCalled,
    PromptSubmitted,
    Reply,
    SessionStarted,
    Stopping,
    SubagentStarted,
)
from agentgit.model.file_edit import FileEdit, Replacement
from agentgit.model.ids import SessionId
from agentgit.model.json_hash import json_hash
from agentgit.model.record import Json
from agentgit.service import known_clients as known

_ACTIONS = {Effect.ADD_CONTEXT: "context", Effect.HOLD_BACK: "deny", Effect.SEND_BACK: "continue"}
_CUT_SHORT = "[Cut to fit. `git agent brief` has the rest.]"


class Adapter:
    """Turns one payload into an event, and the reply to it into the client's form.

    A subclass sets `client`, whose entry in the catalog names its events and tools. It overrides
    those of the small methods below in which its client differs.
    """

    client: known.Client
    file_fields: tuple[str, ...] = ("file_path", "path")  # where a tool's input names its file
    content_fields: tuple[str, ...] = ("content",)
    old_fields: tuple[str, ...] = ("old_string",)
    new_fields: tuple[str, ...] = ("new_string",)
    max_reply_bytes: int | None = None  # past which the client would cut a reply
    may_lack_start = False

    def __init__(self, payload: Payload) -> None:
        self.payload = payload
        self.event_name = payload.text("hook_event_name")
        self.tool_input = payload.section("tool_input")
        self.tool_response = payload.section("tool_response")
        self.action = self.client.tools.get(payload.text("tool_name"))
        self.patch = ""  # several clients can edit by a patch, which may name several files
        if self.action == known.EDIT:
            self.patch = codex_patch.patch_in(payload.fields.get("tool_input"))

    def session(self) -> ClientSession | None:
        """Returns the session that sent the payload, or None if it names none."""
        session_id = self.session_id().strip()
        if not session_id:
            return None
        return ClientSession(
            client=self.client.name,
            runtime=self.client.runtime,
            id=SessionId(session_id),
            subagent=self.subagent(),
            model=self.model(),
            folder=os.path.abspath(self.folder()),
            may_lack_start=self.may_lack_start,
        )

    def event(self) -> ClientEvent | None:
        """Returns what happened, or None if it is of no concern to agentgit."""
        match self.client.events.get(self.event_name):
            case known.START:
                return SessionStarted()
            case known.SUBAGENT:
                return SubagentStarted()
            case known.PROMPT:
                return PromptSubmitted(self.prompt())
            case known.MODEL_CALL:
                return self.model_call()
            case known.COMPACT:
                return Compacted()
            case known.STOP:
                return Stopping(self.may_be_sent_back())
            case known.BEFORE | known.AFTER | known.FAILED as moment:
                return self._tool_event(moment)
        return None

    def render(self, reply: Reply) -> Json:
        """Returns the reply as the client expects it on the hook's standard output."""
        text = _cut_to(self.max_reply_bytes, reply.text)
        if reply.effect is Effect.HOLD_BACK:
            return self.hold_back(text)
        if reply.effect is Effect.SEND_BACK:
            return self.send_back(text)
        return self.add_context(text)

    def _tool_event(self, moment: str) -> ClientEvent | None:
        tool = self.payload.text("tool_name")
        if tool.startswith(self.client.mcp_prefix) and moment == known.BEFORE:
            return BeforeMcpCall(tool.removeprefix(self.client.mcp_prefix), self.tool_input.fields)

        folder = os.path.abspath(self.folder())
        files = [os.path.join(folder, name) for name in self.files()]
        command = self.tool_input.text("command")
        command_folder = os.path.join(folder, self.command_folder())
        call_id = json_hash(self.payload.text("tool_use_id") or [command, self.files()])
        edits = tuple(edit.under(folder) for edit in self.edits())
        match moment, self.action:
            case known.AFTER, known.READ:
                return AfterRead(files)
            case known.BEFORE, known.EDIT:
                old_lines = tuple(self.old_lines())
                return BeforeEdit(call_id, files, self.new_content(), old_lines, edits)
            case known.AFTER, known.EDIT:
                return AfterEdit(call_id, files, self.original(), self.amended_by_user(), edits)
            case known.BEFORE, known.SHELL:
                return BeforeCommand(call_id, command, command_folder)
            case known.AFTER | known.FAILED, known.SHELL:
                takes_context = not self.payload.flag("is_interrupt")
                output, failed = self.command_output(), self.command_failed()
                if moment == known.FAILED:
                    failed = takes_context  # a command that the person stopped has not failed
                return AfterCommand(call_id, command, command_folder, takes_context, output, failed)
        return None

    # The session. `ClientSession` and the events say what each of these means.

    def session_id(self) -> str:
        return self.payload.text("session_id")

    def subagent(self) -> str:
        return self.payload.text("agent_id")

    def model(self) -> str:
        return self.payload.text("model")

    def folder(self) -> str:
        return self.payload.text("cwd")

    def other_folders(self) -> list[str]:
        """Returns the other projects in which the session starts and stops."""
        return []

    def prompt(self) -> str:
        return self.payload.text("prompt")

    def model_call(self) -> ClientEvent:
        return ModelCalled()

    def may_be_sent_back(self) -> bool:
        return not self.payload.flag("stop_hook_active")

    # The tool call. A path may be relative to `folder`.

    def files(self) -> list[str]:
        if self.patch:
            return codex_patch.patched_files(self.patch)
        name = self.tool_input.text(*self.file_fields)
        return [name] if name else []

    def command_folder(self) -> str:
        return ""

    def command_output(self) -> str:
        streams = (self.tool_response.text("stdout"), self.tool_response.text("stderr"))
        whole = self.payload.text("error", "error_message", "tool_response")
        return whole or "\n".join(filter(None, streams))

    def command_failed(self) -> bool | None:
        return False  # a failure has an event of its own

    def edits(self) -> list[FileEdit]:
        if self.patch:
            return codex_patch.file_edits(self.patch)
        file = self.tool_input.text(*self.file_fields)
        if not file:
            return []
        if content := self.new_content():
            return [FileEdit(file, content)]
        replacements = tuple(
            Replacement(
                part.text(*self.old_fields),
                part.text(*self.new_fields),
                everywhere=any(map(part.flag, ("replace_all", "replaceAll", "allow_multiple"))),
            )
            for part in (self.tool_input, *map(Payload, self.tool_input.items("edits")))
            if part.text(*self.old_fields, *self.new_fields)
        )
        return [FileEdit(file, replacements=replacements)] if replacements else []

    def new_content(self) -> str:
        return self.tool_input.text(*self.content_fields)

    def old_lines(self) -> list[str]:
        if self.patch:
            return codex_patch.old_lines(self.patch)
        edits = [self.tool_input, *map(Payload, self.tool_input.items("edits"))]
        return [line for edit in edits for line in edit.text(*self.old_fields).splitlines()]

    def original(self) -> bytes | None:
        return None

    def amended_by_user(self) -> bool:
        return False

    # The replies.

    def add_context(self, text: str) -> Json:
        return self._event_output(additionalContext=text)

    def hold_back(self, text: str) -> Json:
        return self._event_output(permissionDecision="deny", permissionDecisionReason=text)

    def send_back(self, text: str) -> Json:
        return {"decision": "block", "reason": text}

    def _event_output(self, **fields: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.event_name, **fields}}


def neutral_reply(reply: Reply) -> Json:
    """Returns the reply in agentgit's own form, for a client that has none."""
    return {"action": _ACTIONS[reply.effect], "text": reply.text}


def _cut_to(max_bytes: int | None, text: str) -> str:
    """Drops whole lines, but not the last, which says what to do next."""
    data = text.encode(errors="replace")
    if max_bytes is None or len(data) <= max_bytes:
        return text
    last_line = data.rpartition(b"\n")[2][-max_bytes // 2 :]
    ending = b"\n".join([b"", _CUT_SHORT.encode(), last_line])
    opening = data[: max_bytes - len(ending)].rpartition(b"\n")[0]
    return (opening + ending).decode(errors="ignore")

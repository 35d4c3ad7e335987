"""A client's hook payload in our terms, and our answer in the client's."""

from __future__ import annotations

import json
import os

from blake3 import blake3

from agentgit.clients.catalog import AFTER, BEFORE, MCP, PROMPT, SHELL, START, STOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.clients.catalog import Client
    from agentgit.model.record import Json

_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def _text(fields: Json, *names: str) -> str:
    return next((fields[n] for n in names if isinstance(fields.get(n), str) and fields[n]), "")


def _mapping(fields: Json, name: str) -> Json:
    return value if isinstance(value := fields.get(name), dict) else {}


def fingerprint(value: object) -> str:
    return blake3(json.dumps(value, sort_keys=True).encode()).hexdigest(10)


def patched_files(patch: str) -> list[str]:
    """The files that a patch in Codex's format names."""
    lines = (line.strip() for line in patch.split("\n"))
    return [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]


class Event:
    """Any field may be missing. `moment` and `action` are empty for what we do not know."""

    def __init__(self, client: Client, payload: Json) -> None:
        self.client, self._payload = client, payload
        self._name = _text(payload, "hook_event_name")
        self.moment = client.events.get(self._name, "")
        self.session = _text(payload, "conversation_id", "session_id").strip()
        self.subagent = _text(payload, "agent_id")
        self._request = _mapping(payload, "llm_request")
        self.model = _text(payload, "model") or _text(self._request, "model")
        self.tool, self.input = _text(payload, "tool_name"), _mapping(payload, "tool_input")
        is_ours = self.tool.startswith(client.mcp_prefix)
        self.action = MCP if is_ours else client.tools.get(self.tool, "")
        self.command = _text(self.input, "command")
        roots = payload.get("workspace_roots")
        root = str(roots[0]) if isinstance(roots, list) and roots else "."
        self.folder = os.path.abspath(_text(payload, "cwd") or root)
        response = _mapping(payload, "tool_response")
        self._result = _mapping(response, "returnDisplay") or response

    @property
    def tool_folder(self) -> str:
        """Where the tool's relative paths start."""
        given = _text(self.input, "dir_path", "workdir", "working_directory", "cwd")
        return os.path.join(self.folder, given if self.action == SHELL else "")

    @property
    def files(self) -> list[str]:
        """What a read or an edit names."""
        named = _text(self.input, "file_path", "notebook_path", "absolute_path", "path")
        return [named] if named else patched_files(self.command)

    @property
    def call(self) -> str:
        """The same before a tool runs and after."""
        return fingerprint(_text(self._payload, "tool_use_id") or [self.command, self.files])

    @property
    def original(self) -> bytes | None:
        """The file just before an edit, where the client tells."""
        text = self._result.get("originalFile", self._result.get("originalContent"))
        if self._result.get("type") == "create":
            return b""
        is_exact = isinstance(text, str) and "\ufffd" not in text  # or the file was not UTF-8
        return str(text).encode(errors="replace") if is_exact else None

    @property
    def amended_by_user(self) -> bool:
        """Whether the person changed the edit before accepting it."""
        counts = _mapping(self._result, "diffStat")
        return bool(self._result.get("userModified") or counts.get("user_added_lines"))

    @property
    def is_repeated_stop(self) -> bool:
        """Whether a hook has already sent the agent back, or the person stopped it."""
        again = self._payload.get("stop_hook_active") or self._payload.get("loop_count")
        return bool(again) or _text(self._payload, "status") in ("aborted", "error")

    @property
    def compaction(self) -> str:
        """A name for the summary with which Gemini's history begins once it is compacted."""
        messages = self._request.get("messages")
        opening = messages[:3] if isinstance(messages, list) else []
        summaries = [m for m in opening if "<state_snapshot>" in str(m)]
        return fingerprint(summaries[0]) if summaries else ""

    def replaces(self, lines: list[str]) -> list[str]:
        """Those of a file's lines that the coming edit seems to touch."""
        if content := _text(self.input, "content", "contents"):
            kept = set(content.splitlines())
            return [line for line in lines if line not in kept]
        edits = self.input.get("edits")
        edits = [edit for edit in edits if isinstance(edit, dict)] if type(edits) is list else []
        pieces = [p for e in (self.input, *edits) for p in _text(e, "old_string").splitlines()]
        pieces += [row[1:] for row in self.command.splitlines() if row.startswith(("-", " "))]
        telling = [piece.strip() for piece in pieces if len(piece.strip()) > 7][:200]
        return [line for line in lines if any(piece in line for piece in telling)]

    @property
    def takes_context(self) -> bool:
        return self.moment in (START, PROMPT, AFTER)

    def answer(self, text: str) -> Json:
        """`text` for the model: before a tool it holds the tool back, and at a stop the stop."""
        name = self.client.name
        if name == "cursor":
            if self.moment == BEFORE:
                told = "agentgit showed the agent earlier records about this file"
                return {"permission": "deny", "agent_message": text, "user_message": told}
            return {"followup_message" if self.moment == STOP else "additional_context": text}
        if self.moment == STOP:
            return {"decision": "block", "reason": text}
        if self.moment == BEFORE and name == "gemini":
            return {"decision": "deny", "reason": text}
        denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
        output = denial if self.moment == BEFORE else {"additionalContext": text}
        return {"hookSpecificOutput": {"hookEventName": self._name} | output}

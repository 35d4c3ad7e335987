"""Answers one client's tool calls, with warnings and errors put in the terms of a tool."""

import os
import re
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.mcp.arguments import checked_arguments, example_entry
from agentgit.mcp.replies import json_line
from agentgit.mcp.schemas import DEFAULT_BUDGET
from agentgit.mcp.tools import TOOLS, Tool
from agentgit.model.kinds import KINDS
from agentgit.model.record import Json
from agentgit.model.token_count import clipped, tokens
from agentgit.service.caller import Caller
from agentgit.service.mcp_session import ToolCall, caller_of
from agentgit.service.read_only import is_read_only, require_writable

_WARNING_TOKENS = 60  # kept free in every reply
_ERROR_TOKENS = 200
_WARNING_FRAME_TOKENS = 15  # the JSON around a warning
_NEVER_FETCHED = "this clone has never fetched records"


class Reply(NamedTuple):
    """What a tool call returns to the client."""

    text: str
    is_error: bool = False


class Connection:
    """One client, for as long as it stays connected. `folder` is where the server was started."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder = folder
        self._default_session = os.urandom(6).hex()  # for a client that names none

    def tools(self) -> dict[str, Tool]:
        """Return the tools on offer. In read-only mode, those that write are not."""
        if is_read_only(Caller(self._folder)):
            return {name: tool for name, tool in TOOLS.items() if not tool.writes}
        return TOOLS

    def call(self, name: str, arguments: Json, client: str, meta: Json) -> Reply:
        """Run a tool. `client` is the name that the client gave, and `meta` the call's `_meta`."""
        try:
            if name not in TOOLS:
                raise AgentGitError(f"there is no tool {name!r}; use one of {', '.join(TOOLS)}")
            call = ToolCall(name, arguments, client, str(meta.get("sessionId") or ""), _model(meta))
            caller = caller_of(Caller(self._folder), call, self._default_session)
            return Reply(_run(caller, TOOLS[name], arguments))
        except AgentGitError as error:
            return Reply(_error_for_a_tool(str(error), name), is_error=True)
        except OSError as error:
            problem = f"{error.filename or 'a file'}: {error.strerror}"
            return Reply(f"{problem}; tell the person", is_error=True)


def _model(meta: Json) -> str:
    """Return the model that a call names. Only Codex names one."""
    turn = meta.get("x-codex-turn-metadata")
    return str(turn.get("model") or "") if isinstance(turn, dict) else ""


def _run(caller: Caller, tool: Tool, given: Json) -> str:
    if tool.writes:
        require_writable(caller)  # ahead of any complaint about the arguments
    arguments = checked_arguments(given, tool.schema)
    budget = arguments.get("budget", DEFAULT_BUDGET)
    reply = tool.run(caller, arguments, budget - _WARNING_TOKENS)
    if not caller.warnings:
        return reply
    room = max(_WARNING_TOKENS, min(_ERROR_TOKENS, budget - tokens(reply)))
    warnings = "; ".join(map(_warning_for_a_tool, caller.warnings))
    return f"{reply}\n{json_line({'warning': clipped(warnings, room - _WARNING_FRAME_TOKENS)})}"


def _warning_for_a_tool(warning: str) -> str:
    return f"{_NEVER_FETCHED}; call `sync`" if warning.startswith(_NEVER_FETCHED) else warning


def _error_for_a_tool(message: str, tool: str) -> str:
    """Reword an error that speaks of flags and command lines."""
    cause, _, example = message.partition("; try: git agent journal ")
    kind = example.partition(" ")[0]
    if tool == "journal" and kind in KINDS:
        message = f"{cause}; this call would be accepted: {json_line(example_entry(kind))}"
    if tool in TOOLS:
        for name in TOOLS[tool].schema["properties"]:
            message = re.sub(f"--{name.replace('_', '-')}\\b", name, message)
    return clipped(message, _ERROR_TOKENS)

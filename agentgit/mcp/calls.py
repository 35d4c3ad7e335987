"""One call of a tool: who makes it, whether it is sound, and how to mend it if not."""

from __future__ import annotations

import os
import re

import jsonschema  # type: ignore[import-untyped]  # the SDK brings it

from agentgit.clients.catalog import CLIENTS
from agentgit.clients.mcp_callers import caller
from agentgit.errors import AgentGitError
from agentgit.mcp.schemas import DEFAULT_BUDGET, needed_by
from agentgit.mcp.tools import TOOLS, Tool, line
from agentgit.model.kinds import KINDS, MIN_DETAIL
from agentgit.model.record import Json
from agentgit.model.token_count import clipped, tokens
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import client_writer

_WARNING_TOKENS = 60
_ERROR_TOKENS = 200
_CONDITIONS = ("if", "then", "else")


class Caller:
    """A client for as long as it stays connected. `folder` is where the server was started."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder = folder
        self._own_session = os.urandom(6).hex()  # for a client that names none

    def tools(self) -> dict[str, Tool]:
        read_only = Workspace(self._folder).read_only
        return {name: tool for name, tool in TOOLS.items() if not (read_only and tool.writes)}

    def call(self, name: str, arguments: Json, client: str, meta: Json) -> tuple[str, bool]:
        """The reply, and whether it is an error. `client` is the name that the client gave."""
        try:
            if name not in TOOLS:
                raise AgentGitError(f"there is no tool {name!r}; use one of {', '.join(TOOLS)}")
            workspace = self._workspace(name, arguments, client, meta)
            return _run(workspace, TOOLS[name], arguments), False
        except AgentGitError as error:
            return _for_a_tool(str(error), name, arguments), True
        except OSError as error:
            return f"{error.filename or 'a file'}: {error.strerror}; tell the person", True

    def _workspace(self, tool: str, arguments: Json, said: str, meta: Json) -> Workspace:
        workspace = Workspace(self._folder)
        known = next((client for client in CLIENTS.values() if client.name in said.lower()), None)
        agent, runtime = (known.name, known.runtime) if known else (said or "mcp", "mcp")
        announced = caller(workspace, agent, tool, arguments)
        # The session may have moved to another worktree. Paths are from the top of it.
        folder = announced.get("folder") or workspace.repo.root
        if folder and folder != workspace.repo.cwd and os.path.isdir(folder):
            workspace = Workspace(folder)
        turn = meta.get("x-codex-turn-metadata")
        model = turn.get("model") if isinstance(turn, dict) else announced.get("model")
        inherited = workspace.writer.session if workspace.writer.runtime == runtime else ""
        session = announced.get("session") or inherited or self._own_session
        session = meta.get("sessionId") or session
        workspace.writer = client_writer(
            workspace.repo, agent, runtime, str(session), str(model or "")
        )
        return workspace


def _run(workspace: Workspace, tool: Tool, arguments: Json) -> str:
    if tool.writes:
        workspace.require_writable()
    properties = tool.schema["properties"]
    arguments = {
        name: _regular(value, properties.get(name, {})) for name, value in arguments.items()
    }
    arguments = {name: value for name, value in arguments.items() if value is not None}
    # What a kind needs is left to the write path, which names everything missing at once.
    shape = {key: value for key, value in tool.schema.items() if key not in _CONDITIONS}
    if problem := next(jsonschema.Draft202012Validator(shape).iter_errors(arguments), None):
        where = f"{problem.path[0]}: " if problem.path else ""
        cause = problem.message if len(problem.message) < 200 else f"...{problem.message[-150:]}"
        raise AgentGitError(f"{where}{cause}; the arguments are {', '.join(properties) or 'none'}")
    if "\\u0000" in line([arguments.get(name) for name in ("at", "path", "paths", "revision")]):
        raise AgentGitError("a path or revision holds a NUL character; remove it")
    budget = arguments.get("budget", DEFAULT_BUDGET)
    reply = tool.run(workspace, arguments, budget - _WARNING_TOKENS)
    if not workspace.warnings:
        return reply
    room = max(_WARNING_TOKENS, min(_ERROR_TOKENS, budget - tokens(reply))) - 15
    return f"{reply}\n{line({'warning': clipped('; '.join(workspace.warnings), room)})}"


def _regular(value: object, schema: Json) -> object:
    """Models often send one item for a list, or 3.0 for 3."""
    if schema.get("type") == "array" and isinstance(value, str):
        return [value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _for_a_tool(message: str, tool: str, arguments: Json) -> str:
    """An error in the command line's terms, put in those of a call."""
    cause, has_example, _ = message.partition("; try: git agent journal")
    if has_example and tool == "journal" and (kind := arguments.get("kind")) in KINDS:
        example: Json = {"kind": kind, "summary": "one line"}
        for field in KINDS[kind]:
            if field.required:
                example[field.name] = field.boolean or next(iter(field.choices), field.meaning)
        if "detail" in needed_by(kind):
            example["detail"] = f"the context and the evidence, in {MIN_DETAIL} characters or more"
        message = f"{cause}; this call would be accepted: {line(example)}"
    names = TOOLS[tool].schema["properties"] if tool in TOOLS else {}
    for name in names:
        message = re.sub(f"--{name.replace('_', '-')}\\b", name, message)
    return clipped(message, _ERROR_TOKENS)

"""Works out which agent and session is behind a call to the MCP server."""

import os
from typing import NamedTuple

from agentgit.clients.catalog import CLIENTS
from agentgit.clients.mcp_callers import announced_caller
from agentgit.clients.mcp_sdk import SDK_MISSING, SDK_REMEDY, has_mcp_sdk
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.service.caller import Caller, WriterName
from agentgit.workspace.writer import client_writer

__all__ = ["ToolCall", "caller_of", "server_folder"]


class ToolCall(NamedTuple):
    """A call, with what its client said of itself."""

    tool: str
    arguments: Json
    client: str
    session: str = ""
    model: str = ""


def server_folder(caller: Caller) -> str:
    """Return the folder to serve. It refuses outside a repository, and without the MCP SDK."""
    folder = caller.open_workspace().repo.cwd
    if not has_mcp_sdk():
        raise AgentGitError(f"{SDK_MISSING}; {SDK_REMEDY}")
    return folder


def caller_of(server: Caller, call: ToolCall, default_session: str) -> Caller:
    """Return a caller that writes as the call's session, at the top of that session's worktree."""
    workspace = server.open_workspace()
    agent, runtime = _agent_and_runtime(call.client)
    folder = workspace.repo.root
    session = call.session
    model = call.model
    if announced := announced_caller(workspace, agent, call.tool, call.arguments):
        folder = announced.folder or folder  # the session may have moved to another worktree
        session = session or announced.session
        model = model or announced.model
    if not session and workspace.writer.runtime == runtime:
        session = workspace.writer.session  # the client set it when it started the server
    if not folder or not os.path.isdir(folder):
        folder = server.folder
    writer = client_writer(workspace.repo, agent, runtime, session or default_session, model or "")
    return Caller(folder, WriterName(writer.agent, writer.runtime, writer.session, writer.model))


def _agent_and_runtime(client_name: str) -> tuple[str, str]:
    for client in CLIENTS.values():
        if client.name in client_name.lower():
            return client.name, client.runtime
    return client_name or "mcp", "mcp"

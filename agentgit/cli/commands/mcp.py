"""Serve records to an agent over MCP, on stdin and stdout.

`git agent connect` makes each client start it. It needs the extra agentgit[mcp]. In
read-only mode it offers only the tools that read.
"""

from __future__ import annotations

from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.mcp import NO_SDK, has_sdk


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(call: Call) -> None:
    folder = call.workspace.repo.cwd
    if not has_sdk():
        raise AgentGitError("; ".join(NO_SDK))
    from agentgit.mcp.server import serve

    serve(folder)

"""Serve records to an agent over MCP, on stdin and stdout.

`git agent connect` makes each client start it. It needs the extra agentgit[mcp]. In
read-only mode it offers only the tools that read.
"""

from agentgit.cli.parser import Call, Parser
from agentgit.service.mcp_session import server_folder


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(call: Call) -> None:
    folder = server_folder(call.caller)
    # Imported late: the MCP SDK is an optional extra.
    from agentgit.mcp.server import serve

    serve(folder)

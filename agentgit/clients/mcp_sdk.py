"""Tells whether the MCP SDK, which is an optional extra, is installed."""

from importlib.util import find_spec

SDK_MISSING = "the MCP server needs version 2 of the MCP SDK"
SDK_REMEDY = (
    "install agentgit[mcp] from its source, as in `pip install 'PATH[mcp]'`, never by bare name"
)


def has_mcp_sdk() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp_types"))  # the second came with version 2

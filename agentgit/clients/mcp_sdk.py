"""Tells whether the MCP SDK, which is an optional extra, is installed."""

from importlib.util import find_spec

from agentgit.system.extras import how_to_install

SDK_MISSING = "the MCP server needs version 2 of the MCP SDK"
SDK_REMEDY = how_to_install("mcp")


def has_mcp_sdk() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp_types"))  # the second came with version 2

"""The MCP server. Only `server` imports the SDK, which is an extra."""

from importlib.util import find_spec

NO_SDK = (  # the problem, and its remedy
    "the MCP server needs version 2 of the MCP SDK",
    "install agentgit[mcp] from its source, as in `pip install 'PATH[mcp]'`, never by bare name",
)


def has_sdk() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp_types"))  # the second came with version 2

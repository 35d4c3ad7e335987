import anyio
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.shared.exceptions import MCPError


def test_the_interview_prompt_is_served(desk):
    async def converse():
        clone = desk.clone
        server = StdioServerParameters(
            command="git", args=["agent", "mcp"], cwd=clone.path, env=clone.env
        )
        async with stdio_client(server) as pipes, ClientSession(*pipes) as talk:
            await talk.initialize()
            (listed,) = (await talk.list_prompts()).prompts
            with pytest.raises(MCPError, match="use interview"):
                await talk.get_prompt("other")
            return await talk.get_prompt(listed.name, {"idea": "Retry {charges}"})

    (message,) = anyio.run(converse).messages
    assert "`interview` tool" in message.content.text
    assert message.content.text.endswith("The idea: Retry {charges}")

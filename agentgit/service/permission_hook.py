"""Checks a tool call against the profile. This runs before each tool, so it imports little."""

import os

from agentgit.permissions.enforce import objection_to
from agentgit.permissions.hook_protocol import Objection, parse_tool_call
from agentgit.permissions.policy import DECISIONS
from agentgit.permissions.profiles import PROFILES
from agentgit.service.caller import Caller

__all__ = ["DECISIONS", "PROFILES", "Objection", "check_tool_call"]


def check_tool_call(caller: Caller, client: str, payload: bytes) -> Objection | None:
    """Returns the profile's objection to the call in a client's payload, if it has one."""
    call = parse_tool_call(client, payload)
    if call is None:
        return None
    return objection_to(call, call.client, caller.folder or os.getcwd())

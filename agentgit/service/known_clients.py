"""The coding clients that agentgit knows, and the names of their events and tools."""

from agentgit.clients.catalog import (
    AFTER,
    BEFORE,
    CLIENTS,
    COMPACT,
    EDIT,
    FAILED,
    MODEL_CALL,
    PROMPT,
    READ,
    SERVER_NAME,
    SHELL,
    START,
    STOP,
    SUBAGENT,
    Client,
    client_name,
)
from agentgit.clients.senders import has_own_hooks, sender_of

__all__ = [
    "AFTER",
    "BEFORE",
    "CLIENTS",
    "COMPACT",
    "EDIT",
    "FAILED",
    "MODEL_CALL",
    "PROMPT",
    "READ",
    "SERVER_NAME",
    "SHELL",
    "START",
    "STOP",
    "SUBAGENT",
    "Client",
    "client_name",
    "has_own_hooks",
    "sender_of",
]

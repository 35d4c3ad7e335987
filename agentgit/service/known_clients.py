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
    Client,
    client_name,
)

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
    "Client",
    "client_name",
]

"""Reads the end of a client's transcript, for a fact that its hooks are not told."""

import json
import os

from agentgit.agents.payload import Payload

_TAIL_BYTES = 256 << 10


def last_entry_with(path: str, *marks: str) -> Payload:
    """Returns the last line of JSON that holds any of `marks`. It is empty if there is none."""
    if not os.path.isfile(path):
        return Payload(None)
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            tail = file.read(_TAIL_BYTES)
        found = max(tail.rfind(mark.encode()) for mark in marks)
        if found < 0:
            return Payload(None)
        line = tail[tail.rfind(b"\n", 0, found) + 1 :].partition(b"\n")[0]
        return Payload(json.loads(line))
    except (OSError, ValueError, RecursionError):  # the line may be half written
        return Payload(None)

"""Asks a person for a line of text."""

import sys

from agentgit.system.busy_notice import notice_hidden


@notice_hidden()
def read_line(prompt: str) -> str | None:
    """Return the line without the space around it, or None at the end of the input."""
    sys.stdout.write(prompt)
    sys.stdout.flush()
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    return line.decode(errors="replace").lstrip("\ufeff").strip() if line else None

"""Finds out whether anything is being piped in."""

import io
import select
import sys


def has_piped_input(patience: float) -> bool:
    """Whether standard input is no terminal, and yields a byte within `patience` seconds."""
    if not sys.stdin or sys.stdin.isatty():
        return False
    ready, _, _ = select.select([sys.stdin], [], [], patience)
    buffer = sys.stdin.buffer
    return bool(ready and isinstance(buffer, io.BufferedReader) and buffer.peek(1))

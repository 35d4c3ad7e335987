"""Writes a report's files, and leaves alone those that an earlier run has got right."""

from collections.abc import Callable
from typing import NamedTuple

from blake3 import blake3

from agentgit.system.files import write_atomically


class CostlyPage(NamedTuple):
    """A page that is drawn only if the one on disk was made from other `inputs`."""

    inputs: str
    draw: Callable[[], str]


def write_if_changed(path: str, page: str | CostlyPage) -> None:
    """A file that is the same keeps its time, so that a copy or an upload can pass over it."""
    try:
        with open(path, "rb") as file:
            existing = file.read()
    except OSError:
        existing = b""
    if isinstance(page, str):
        content = page.encode()
    elif existing == _with_checksum(existing.rpartition(b"<!-- ")[0], page.inputs):
        return
    else:
        content = _with_checksum(page.draw().encode(), page.inputs)
    if content != existing:
        write_atomically(path, content)


def _with_checksum(html: bytes, inputs: str) -> bytes:
    """The checksum covers the page too, so one that was edited or damaged is drawn again."""
    checksum = blake3(html + inputs.encode()).hexdigest(16)
    return html + f"<!-- {checksum} -->\n".encode()

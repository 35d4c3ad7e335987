"""Writing to a terminal: escaping, colour, text widths and the pager.

Records are untrusted, so all text for a person passes through `safe`.
"""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple, TextIO

from agentgit.system.busy_notice import notice_hidden
from agentgit.system.process import spawn

ColourMode = Literal["always", "auto", "never"]

# Controls, line separators, and the marks that reorder text on screen.
_UNSAFE = (
    *range(9),
    *range(10, 32),
    *range(127, 160),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
)
_ESCAPES = {code: f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}" for code in _UNSAFE}
_FIRST_COMBINING_MARK = "\u0300"  # every character before it takes one column


class TerminalSettings(NamedTuple):
    """What git's configuration says about output."""

    colour: ColourMode = "auto"
    pager: str | None = None  # a shell command; None when standard output is not to be paged

    def uses_colour(self, stream: TextIO) -> bool:
        """Whether to colour what is written to `stream`. As in git, `always` overrides all else."""
        if self.colour != "auto":
            return self.colour == "always"
        if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
            return False
        return stream.isatty()


def safe(text: str) -> str:
    """Return `text` as one line that a terminal will only display."""
    if text.replace("\t", "").isprintable():
        return text
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


def complain(level: str, message: str) -> None:
    """Write one line to standard error, such as an error or a warning."""
    with notice_hidden():
        sys.stderr.write(f"agentgit: {level}: {safe(message)}\n")


def write_output(text: str) -> None:
    """Write to standard output as UTF-8, whatever the locale."""
    with notice_hidden():
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
        if sys.stdout.isatty():  # more work may follow
            sys.stdout.flush()


def paint(text: str, style: str) -> str:
    """Return `text`, made safe, in one of rich's styles, such as "bold red"."""
    if not style or not text:
        return safe(text)
    return _styled(text, style)


@lru_cache(4096)  # most pieces of a margin recur
def _styled(text: str, style: str) -> str:
    # Imported late: rich takes as long to load as Python does, and plain output needs none of it.
    from rich.style import Style

    return Style.parse(style).render(safe(text))


def cell_width(text: str) -> int:
    """Return the number of columns that `text` takes on a terminal."""
    if max(text, default="") < _FIRST_COMBINING_MARK:
        return len(text)
    # Imported late: Latin text, which is the common case, needs no table of widths.
    from rich.cells import cell_len

    return cell_len(text)


@notice_hidden()
def page(pager: str, parts: Iterable[str]) -> None:
    """Show text through the shell command `pager`, and wait until the reader has quit it."""
    if pager == "less" and not _is_on_path("less"):  # git's default, which slim systems lack
        for part in parts:
            write_output(part)
        return
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the pager's
    env = {"LESS": "FRX", "LV": "-c", **os.environ}
    reading, writing = os.pipe()
    child = spawn(["sh", "-c", pager], env, (reading, 1, 2), detach=False)
    os.close(reading)
    try:
        with suppress(BrokenPipeError), open(writing, "wb") as pipe:  # the reader may quit early
            pipe.writelines(part.encode() for part in parts)
    finally:
        os.waitpid(child, 0)


def _is_on_path(program: str) -> bool:
    return any(os.access(os.path.join(folder, program), os.X_OK) for folder in os.get_exec_path())

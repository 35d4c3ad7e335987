"""Writing to the user. Records are untrusted, so all text passes through `safe`."""

from __future__ import annotations

import json
import os
import sys
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeAlias

    from agentgit.git.repo import Repo
    from agentgit.service.caller import Caller

# One line of output: text, or pieces of text each with a style such as "bold red".
Row: TypeAlias = "str | list[tuple[str, str]]"

# Importing rich for these few codes would add 15 ms to every command on a terminal.
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}
_STYLES |= {"blue": "34", "magenta": "35", "cyan": "36"}

# Controls, line separators, and the marks that reorder text on screen.
_UNSAFE = (
    *range(9),
    *range(10, 32),
    *range(127, 160),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
)
_ESCAPES = {code: f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}" for code in _UNSAFE}


def safe(text: str) -> str:
    """`text` as one line that a terminal will only display."""
    if text.replace("\t", "").isprintable():
        return text
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


def _write(text: str) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def say(*lines: str) -> None:
    _write("".join(f"{safe(line)}\n" for line in lines))


def emit(*values: object) -> None:
    """Print JSON, one value a line. It is ASCII, so it carries no escape to a terminal."""
    _write("".join(f"{json.dumps(value)}\n" for value in values))


def complain(level: str, message: str) -> None:
    sys.stderr.write(f"agentgit: {level}: {safe(message)}\n")


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def on_terminal() -> bool:
    return sys.stdout.isatty()


def uses_colour(repo: Repo) -> bool:
    refused = repo.env.get("NO_COLOR") or repo.env.get("TERM") == "dumb"
    return on_terminal() and not refused and repo.setting("color.ui") not in ("never", "false")


def show(caller: Caller, rows: Iterable[Row]) -> None:
    """Print rows: on a terminal in colour and through git's pager, otherwise as plain text."""
    repo = caller.open_workspace().repo
    if uses_colour(repo):
        pieces = ([(row, "")] if isinstance(row, str) else row for row in rows)
        lines = ["".join(map(_paint, row)) for row in pieces]
    else:
        lines = [safe(r if isinstance(r, str) else "".join([part for part, _ in r])) for r in rows]
    text = "\n".join([*lines, ""])
    pager = repo.git("var", "GIT_PAGER").text if on_terminal() and text else "cat"
    if pager == "cat" or not repo.flag("pager.agent", True):
        _write(text)
    else:
        _page(pager, text)


@lru_cache(4096)  # most pieces of a margin recur
def _paint(piece: tuple[str, str]) -> str:
    text, style = piece
    if not style or not text:
        return safe(text)
    return f"\x1b[{';'.join([_STYLES[word] for word in style.split()])}m{safe(text)}\x1b[0m"


def _page(pager: str, text: str) -> None:
    import signal

    from agentgit.system.process import spawn

    folders = os.get_exec_path()
    if pager == "less" and not any(os.access(f"{f or '.'}/less", os.X_OK) for f in folders):
        _write(text)  # it is git's default, which slim systems lack
        return
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the pager's
    env = {"LESS": "FRX", "LV": "-c"} | dict(os.environ)
    reading, writing = os.pipe()
    child = spawn(["sh", "-c", pager], env, (reading, 1, 2), detach=False)
    os.close(reading)
    try:
        with open(writing, "wb") as pipe:
            pipe.write(text.encode())
    except BrokenPipeError:  # the reader quit before the end
        pass
    os.waitpid(child, 0)


def show_progress(done: int, total: int, label: str = "Indexing records") -> None:
    if sys.stderr.isatty():
        filled = 30 * done // max(total, 1)
        end = "\n" if done >= total else ""
        sys.stderr.write(f"\r{label} [{'#' * filled:30}] {done:,}/{total:,}{end}")
        sys.stderr.flush()

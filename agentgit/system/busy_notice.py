"""Tells a person at a terminal that a command which has gone quiet is still at work.

A timer's signal draws the notice, since a thread would not be safe beside forked workers. It is
drawn after the cursor, which is then put back, so a prompt of git's or ssh's stays readable.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STDERR = 2
_QUIET_S = 1.5  # so that no wait reaches two seconds unexplained
_REDRAW_S = 0.5
_ERASE = "\x1b[K"
_SAVE_CURSOR = "\x1b7"
_RESTORE_CURSOR = "\x1b8"


class _Notice:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._is_drawn = False

    def arm(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, _QUIET_S, _REDRAW_S)

    def hide(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        if self._is_drawn:
            self._is_drawn = False
            _write(_ERASE)

    def draw(self, *_: object) -> None:
        self._is_drawn = True
        seconds = time.monotonic() - self._started
        _write(f"{_SAVE_CURSOR}{_ERASE} Working... {seconds:.0f} s{_RESTORE_CURSOR}")


_active: list[_Notice] = []  # one at most, as a process has one timer


@contextmanager
def notice_when_slow() -> Iterator[None]:
    """Show the notice whenever the block has printed nothing for a while."""
    if not os.isatty(_STDERR) or os.environ.get("TERM") == "dumb":
        yield
        return
    notice = _Notice()
    signal.signal(signal.SIGALRM, notice.draw)
    _active.append(notice)
    notice.arm()
    try:
        yield
    finally:
        notice.hide()
        _active.clear()


@contextmanager
def notice_hidden() -> Iterator[None]:
    """Keep the notice away while the block prints, or waits for the user."""
    hidden = _active.copy()
    _active.clear()
    for notice in hidden:
        notice.hide()
    try:
        yield
    finally:
        _active.extend(hidden)
        for notice in hidden:
            notice.arm()


def _write(text: str) -> None:
    with suppress(OSError):
        if os.tcgetpgrp(_STDERR) == os.getpgrp():  # a job in the background keeps quiet
            os.write(_STDERR, text.encode())

"""Lends the terminal to a child's process group, as a shell does for a job.

Git runs a hook in the foreground. A check has a group of its own, so that it can be killed with
its children, and the system stops such a group when it reads the terminal or sets its modes.
"""

import os
import signal
from contextlib import suppress


class TerminalLoan:
    """The terminal, in the hands of another process group until `end` is called."""

    def __init__(self, terminal: int) -> None:
        self._terminal = terminal

    def show(self, output: bytes) -> None:
        """Write to the terminal, so that a question is seen before its answer is awaited."""
        with suppress(OSError):
            os.write(self._terminal, output)

    def end(self) -> None:
        with suppress(OSError):  # the terminal may have hung up
            os.tcsetpgrp(self._terminal, os.getpgrp())
        os.close(self._terminal)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTTOU])


def lend_terminal(group: int) -> TerminalLoan | None:
    """Put `group` in the foreground. Return None if we are not there ourselves."""
    try:
        terminal = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return None
    with suppress(OSError):
        if os.tcgetpgrp(terminal) == os.getpgrp():
            os.tcsetpgrp(terminal, group)
            # We are in the background now, and would be stopped for using the terminal.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
            return TerminalLoan(terminal)
    os.close(terminal)
    return None

"""The notice that a slow command shows on a terminal."""

import os
import pty
import subprocess
import sys

PROGRAM = """
import fcntl, signal, termios
from agentgit.system import busy_notice
from agentgit.system.terminal import write_output

fcntl.ioctl(2, termios.TIOCSCTTY)
busy_notice._QUIET_S = 0.01
with busy_notice.notice_when_slow():
    signal.pause()
    write_output("done\\n")
assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
"""


def test_the_notice_is_drawn_and_then_erased_before_any_output():
    screen, terminal = pty.openpty()
    streams = {"stdout": terminal, "stderr": terminal}
    subprocess.run([sys.executable, "-c", PROGRAM], start_new_session=True, check=True, **streams)
    os.close(terminal)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    assert "Working... " in shown
    assert "\x1b8\x1b[Kdone" in shown

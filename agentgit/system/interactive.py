"""Runs a program that a person works in, such as an editor."""

import os
import signal
from collections.abc import Sequence

from agentgit.system.process import spawn


def run_interactively(argv: Sequence[str]) -> int:
    """Give it our own three streams, and return its exit code. Ctrl-C is its to handle."""
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        _, status = os.waitpid(spawn(argv, os.environ, (0, 1, 2), detach=False), 0)
    finally:
        signal.signal(signal.SIGINT, usual)
    return os.waitstatus_to_exitcode(status)

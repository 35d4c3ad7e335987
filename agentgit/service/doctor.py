"""Checks a clone from end to end, and fixes what can be fixed in it."""

from agentgit.doctor.examine import CHECKS, examine
from agentgit.doctor.finding import Finding
from agentgit.service.caller import Caller

__all__ = ["CHECK_NAMES", "Finding", "examine_clone"]

CHECK_NAMES = tuple(CHECKS)


def examine_clone(caller: Caller, fix: bool = False) -> list[Finding]:
    """Returns what is wrong. It settles no edits first: without `fix`, it must change nothing."""
    return examine(caller.open_workspace(), fix)

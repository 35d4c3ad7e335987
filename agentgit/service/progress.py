"""Tells a caller how far a long task has come."""

from collections.abc import Callable

from agentgit.service.caller import Caller


def labelled_progress(caller: Caller, label: str) -> Callable[[int, int], None]:
    """Returns a function to call with how many are done, and of how many."""

    def show(done: int, total: int) -> None:
        if caller.progress:
            caller.progress(done, total, label)

    return show

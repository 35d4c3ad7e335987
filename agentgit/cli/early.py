"""Answering from the newest records while a large store is indexed, and saying so."""

from __future__ import annotations

from agentgit.errors import AgentGitError
from agentgit.index.building import RECORDS
from agentgit.recall.partial_index import newest_meanwhile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from agentgit.cli.parser import Call

    Answer = TypeVar("Answer")


def ask_early(
    call: Call, ask: Callable[[], Answer], will_do: Callable[[Answer], object], stage: int = RECORDS
) -> Answer:
    """What `ask` makes of `call.index`: of the newest records, if that answer `will_do`."""
    if newest := newest_meanwhile(call.workspace, stage):
        call.index = newest
        try:
            if will_do(answer := ask()):
                call.workspace.warn(newest.caveat)
                return answer
        except AgentGitError:  # what it lacks may be among the rest
            pass
        del call.index
    return ask()

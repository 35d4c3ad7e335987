"""Answering from the newest records while a large store is indexed, and saying so."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from agentgit.errors import AgentGitError
from agentgit.index.building import RECORDS, is_built
from agentgit.index.index import Index
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.workspace.workspace import Workspace

Answer = TypeVar("Answer")


def ask_early(
    caller: Caller,
    workspace: Workspace,
    ask: Callable[[Index], Answer],
    will_do: Callable[[Answer, Index], bool],
    stage: int = RECORDS,
) -> Answer:
    """What `ask` makes of the index, whose build must have got past `stage`.

    Until then it is asked of the newest records first, and that answer stands if it `will_do`.
    """
    if not is_built(workspace):
        # Imported late: it reads the store, which a query of a built index never does.
        from agentgit.recall.partial_index import partial_index_while_building

        if newest := partial_index_while_building(workspace, stage):
            with suppress(AgentGitError):  # what it lacks may be among the older records
                answer = ask(newest)
                if will_do(answer, newest):
                    caller.warn(newest.caveat)
                    return answer
    return ask(index_of(caller, workspace))

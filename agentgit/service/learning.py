"""Learning from the repository's history."""

from agentgit.index.index import Index
from agentgit.lessons.keep_learning import learn, learning_job
from agentgit.lessons.learnt_summary import Learnt, sum_up
from agentgit.service.caller import Caller
from agentgit.service.progress import labelled_progress

__all__ = ["Learnt", "learn_from_history"]

_PATIENCE_S = 3600


def learn_from_history(caller: Caller, afresh: bool = False) -> Learnt:
    """Read the commits that are new since the last time or, with `afresh`, all of them."""
    workspace = caller.open_workspace()
    workspace.require_writable()
    learning_job(workspace).wait(0, _PATIENCE_S, labelled_progress(caller, "Learning"))
    index = Index(workspace, labelled_progress(caller, "Indexing records"))
    return sum_up(index, learn(index, caller.progress, afresh) or 0)

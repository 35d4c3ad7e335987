"""Telling an agent what it should know before it starts."""

from collections.abc import Sequence

from agentgit.index.building import RECORDS, WORDS
from agentgit.index.index import Index
from agentgit.recall.brief import DEFAULT_BUDGET, Brief, brief
from agentgit.recall.brief_lines import brief_reasoning, severity_of
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.service.early_answers import ask_early

__all__ = ["DEFAULT_BUDGET", "Brief", "brief_reasoning", "make_brief", "severity_of"]


def make_brief(
    caller: Caller,
    paths: Sequence[str] = (),
    task: str = "",
    budget: int = DEFAULT_BUDGET,
    answer_early: bool = False,
) -> Brief:
    """The brief for some files and a task, which is an id, a ticket or the work in words.

    With `answer_early`, the newest records may answer while a large store is indexed.
    """

    def ask(index: Index) -> Brief:
        inside = [index.workspace.repo.relative(path) for path in paths]
        return brief(index, inside, task, budget, caller.progress)

    workspace = caller.open_workspace()
    if answer_early:
        stage = WORDS if task else RECORDS
        return ask_early(caller, workspace, ask, lambda made, _index: bool(made.records), stage)
    return ask(index_of(caller, workspace))

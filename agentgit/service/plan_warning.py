"""Warning the writer of a plan that is like a dead end."""

from agentgit.errors import AgentGitError
from agentgit.index.building import WORDS
from agentgit.index.index import Index
from agentgit.lessons.similar_plans import dead_end_like
from agentgit.lessons.switch import warns_of_repeats
from agentgit.lessons.warning_text import warning
from agentgit.model.record import Record
from agentgit.recall.partial_index import partial_index_while_building
from agentgit.workspace.workspace import Workspace


def plan_warning(workspace: Workspace, plans: list[Record]) -> str:
    """Of one dead end at most, and not of one that the plan links to. Empty if there is none.

    The plans are stored already, so a failure here is only a warning.
    """
    try:
        if not warns_of_repeats(workspace):
            return ""
        index = partial_index_while_building(workspace, WORDS) or Index(workspace)
        for plan in plans:
            dead_end = dead_end_like(index, f"{plan.summary}\n{plan.detail}")
            if dead_end and not any(dead_end.id in ids for ids in plan.links.values()):
                return warning(dead_end, opening="This plan is like")
    except (AgentGitError, OSError) as error:
        workspace.warn(f"the plan was not compared with the dead ends: {error}")
    return ""

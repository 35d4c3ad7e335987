"""Drafting a debrief from the writer's session."""

from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.status.view import RevisionView
from agentgit.writing.debrief_draft import Draft
from agentgit.writing.session_work import read_session_work

__all__ = ["Draft", "draft_debrief"]


def draft_debrief(caller: Caller, dry_run: bool = False) -> Draft:
    """Return a draft of the session's debrief, with questions about its gaps. It stores none."""
    index = open_index(caller, dry_run)
    with RevisionView(index) as view:
        return Draft(read_session_work(view), index.workspace.redactor, caller.warn)

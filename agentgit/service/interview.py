"""The interview, which turns an idea into a feature and its plan."""

from agentgit.interview import steps
from agentgit.interview.gaps import PHASES
from agentgit.interview.questions import Question
from agentgit.interview.turn import Turn
from agentgit.model.record import Json
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller

__all__ = [
    "PHASES",
    "Question",
    "Turn",
    "abandon_interview",
    "answer_interview",
    "commit_interview",
    "interview_status",
    "open_interviews",
    "start_interview",
]


def start_interview(caller: Caller, idea: str, name: str = "", dry_run: bool = False) -> Turn:
    """Open an interview about a new feature, and return its first questions."""
    return steps.start(open_index(caller, dry_run), idea, name, dry_run)


def answer_interview(
    caller: Caller, interview: str, reply: Json, as_nodes: bool = False, dry_run: bool = False
) -> Turn:
    """Take a reply's answers, nodes and edges, and return the next questions.

    With `as_nodes`, each line of an answer becomes a linked node, as a person would mean it.
    """
    return steps.answer(open_index(caller, dry_run), interview, reply, as_nodes, dry_run)


def interview_status(caller: Caller, interview: str) -> Turn:
    """`interview` is an id, or the feature's name. One that has ended is read from the journal."""
    return steps.status(open_index(caller), interview)


def open_interviews(caller: Caller) -> list[Turn]:
    return steps.open_interviews(open_index(caller))


def commit_interview(caller: Caller, interview: str, dry_run: bool = False) -> Turn:
    """Put the plan in the graph, whatever the phase."""
    return steps.commit(open_index(caller, dry_run), interview, dry_run)


def abandon_interview(
    caller: Caller, interview: str, reason: str = "", dry_run: bool = False
) -> Turn:
    """Delete the draft, and note in the journal that it was given up."""
    return steps.abandon(open_index(caller, dry_run), interview, reason, dry_run)

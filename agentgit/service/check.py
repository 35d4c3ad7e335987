"""Which standing reasons a change touches, and which dead ends it brings back."""

from agentgit.blame.touched_reasons import Touched, touched
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.lessons.find_repeats import repeats_in_change
from agentgit.lessons.keep_learning import learn, learns_unasked
from agentgit.lessons.repeat import Repeat
from agentgit.lessons.warning_text import warning
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.tracking.revision import STAGED, WORKTREE, Revision, ends_of

__all__ = ["Repeat", "Touched", "check_change", "check_dead_ends", "warning"]


def check_change(caller: Caller, commits: str | None = None, staged: bool = False) -> list[Touched]:
    """The change is `A..B`, one commit, what is staged, or else everything uncommitted."""
    index = open_index(caller)
    return touched(index, *ends_of_change(index, commits, staged))


def check_dead_ends(
    caller: Caller, commits: str | None = None, staged: bool = False
) -> list[Repeat]:
    """The dead ends that stood before such a change, and whose code it brings back."""
    learn_first(caller)
    index = open_index(caller)
    return repeats_in_change(index, *ends_of_change(index, commits, staged))


def learn_first(caller: Caller) -> None:
    """Learn from history, however long it takes. In CI the clone is new, and would pass unread."""
    workspace = caller.open_workspace()
    if learns_unasked(workspace) and not workspace.read_only:
        learn(Index(workspace), caller.progress)


def ends_of_change(index: Index, commits: str | None, staged: bool) -> tuple[Revision, Revision]:
    """For the service alone: the code before and after the change."""
    if commits and staged:
        raise AgentGitError("a range and --staged are two different changes; give one")
    repo = index.workspace.repo
    if commits:
        return ends_of(repo, commits)
    repo.worktree()
    head = repo.resolve("HEAD")
    return Revision(head), Revision(head, STAGED if staged else WORKTREE)

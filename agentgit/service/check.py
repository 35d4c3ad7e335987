"""Which standing reasons a change touches."""

from agentgit.blame.touched_reasons import Touched, touched
from agentgit.errors import AgentGitError
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.tracking.revision import STAGED, WORKTREE, Revision, ends_of

__all__ = ["Touched", "check_change"]


def check_change(caller: Caller, commits: str | None = None, staged: bool = False) -> list[Touched]:
    """The change is `A..B`, one commit, what is staged, or else everything uncommitted."""
    if commits and staged:
        raise AgentGitError("a range and --staged are two different changes; give one")
    index = open_index(caller)
    repo = index.workspace.repo
    if commits:
        return touched(index, *ends_of(repo, commits))
    repo.worktree()
    head = repo.resolve("HEAD")
    return touched(index, Revision(head), Revision(head, STAGED if staged else WORKTREE))

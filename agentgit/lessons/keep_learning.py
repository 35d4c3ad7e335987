"""Decides when to learn: at once if little is new, and otherwise in the background."""

from contextlib import nullcontext

from agentgit.errors import AgentGitError
from agentgit.git.trunk import Tips, read_tips
from agentgit.index.building import PATIENCE_S, RECORDS, is_unfinished
from agentgit.index.index import Index, Progress
from agentgit.index.learnt_queries import learning_note
from agentgit.system.background import Job
from agentgit.system.locks import BusyError, Lock
from agentgit.workspace.workspace import Workspace

FEW_COMMITS = 300  # a question or a pull waits for this many
_QUESTION_PATIENCE_S = 2


def learning_job(workspace: Workspace) -> Job:
    return workspace.job("learn")


def learns_unasked(workspace: Workspace) -> bool:
    return workspace.repo.flag("agent.learn", True)


def learn(
    index: Index,
    progress: Progress = None,
    afresh: bool = False,
    most: int | None = None,
    patience_s: float = PATIENCE_S,
) -> int | None:
    """Learn from what is new, and return how many commits that was.

    If there are more than `most`, learn nothing and return None.
    """
    workspace = index.workspace
    tips = _tips(workspace)
    if not afresh and learning_note(index, "tips") == list(tips):
        return 0
    # Imported late: most questions find nothing new, and need not load the readers.
    from agentgit.lessons.learn import Learning

    lock = Lock(workspace.shared_file("learn.lock"), patience_s)
    with nullcontext() if workspace.read_only else lock:
        learning = Learning(index, tips, afresh)
        if most is not None and len(learning.new) > most:
            return None
        learning.run(progress)
    return len(learning.new)


def catch_up(index: Index, progress: Progress = None, most: int = FEW_COMMITS) -> bool:
    """Learn unasked. False if that is left to a background job, or to the user. It never fails."""
    workspace = index.workspace
    if not learns_unasked(workspace):
        return True
    if learning_job(workspace).is_running():
        return False
    try:
        if learn(index, progress, most=most, patience_s=_QUESTION_PATIENCE_S) is not None:
            return True
    except BusyError:
        return False
    except (AgentGitError, OSError) as error:
        workspace.warn(f"could not learn from history: {error}")
        return True
    _start_job(workspace)
    return False


def catch_up_in_passing(
    workspace: Workspace, progress: Progress = None, most: int = FEW_COMMITS
) -> Index | None:
    """As `catch_up`, for a command that must not wait while a large store is indexed.

    Returns the index, if it has now learnt all that there is.
    """
    if workspace.read_only or not learns_unasked(workspace):
        return None
    if is_unfinished(workspace, RECORDS):
        _start_job(workspace)
        return None
    index = Index(workspace)
    return index if catch_up(index, progress, most) else None


def _start_job(workspace: Workspace) -> None:
    if workspace.allows_background_jobs:
        repo = workspace.repo
        folder = repo.root or repo.git_dir  # the worktree says which files are generated
        learning_job(workspace).start("agentgit.lessons.learn_job", [folder], repo.env)


def _tips(workspace: Workspace) -> Tips:
    """Records may have a remote of their own, which has no trunk. Then `origin` has the team's."""
    remotes = workspace.repo.remotes()
    only = remotes[0] if len(remotes) == 1 else None
    likely = dict.fromkeys([workspace.remote, "origin", only])
    return read_tips(workspace.repo, [name for name in likely if name and name in remotes])

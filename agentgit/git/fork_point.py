"""Finding the commit at which the current branch left the trunk."""

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

# The bracket makes git take each as a glob; a plain name would mean the folder of that name.
_REMOTE_TRUNKS = ("--remotes=*/HEA[D]", "--remotes=*/mai[n]", "--remotes=*/maste[r]")
_LOCAL_TRUNKS = ("--branches=mai[n]", "--branches=maste[r]")
_LONGEST_BRANCH = 500


class ForkPointSearch:
    """Git starts looking when this is made, so that the caller can do other work meanwhile."""

    def __init__(self, repo: Repo) -> None:
        trunks = _REMOTE_TRUNKS if repo.remotes() else _LOCAL_TRUNKS
        options = ("--first-parent", "--boundary", f"-{_LONGEST_BRANCH}")
        self._walk = repo.start("rev-list", *options, "HEAD", "--not", *trunks, "--")

    def result(self) -> CommitId | None:
        """The fork point; None if HEAD is on the trunk, or shares no commit with it."""
        rows = self._walk.finish().text.split()
        if rows and rows[-1].startswith("-"):  # git marks a boundary commit so
            return CommitId(rows[-1][1:])
        return None

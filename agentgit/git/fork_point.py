"""Finding the commit at which the current branch left the trunk."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

# The bracket makes git take each as a glob; a plain name would mean the folder of that name.
_REMOTE_TRUNKS = ("--remotes=*/HEA[D]", "--remotes=*/mai[n]", "--remotes=*/maste[r]")
_LOCAL_TRUNKS = ("--branches=mai[n]", "--branches=maste[r]")
_LOCAL_TRUNK_NAMES = ("main", "master")
_LONGEST_BRANCH = 500


class ForkPointSearch:
    """Git starts looking when this is made, so that the caller can do other work meanwhile.

    To ask about an earlier time, give the branch's `tip` and the `trunk_tips` of that time.
    """

    def __init__(
        self, repo: Repo, tip: str = "HEAD", trunk_tips: Sequence[CommitId] | None = None
    ) -> None:
        trunks = _trunks(repo) if trunk_tips is None else trunk_tips
        options = ("--first-parent", "--boundary", "--ignore-missing", f"-{_LONGEST_BRANCH}")
        self._walk = repo.start("rev-list", *options, tip, "--not", *trunks, "--")

    def result(self) -> CommitId | None:
        """The fork point; None if HEAD is on the trunk, or shares no commit with it."""
        rows = self._walk.finish().text.split()
        if rows and rows[-1].startswith("-"):  # git marks a boundary commit so
            return CommitId(rows[-1][1:])
        return None


class BranchAndTrunk(NamedTuple):
    """What is checked out, and where the trunk stands."""

    head: CommitId
    branch: str | None
    trunk_tips: list[CommitId]
    is_on_trunk: bool  # so that a commit made now moves the trunk too


class TrunkQuery:
    """Git starts looking when this is made, so that the caller can do other work meanwhile."""

    def __init__(self, repo: Repo) -> None:
        self._has_remote = bool(repo.remotes())
        wanted = ("HEAD", *_trunks(repo), "--symbolic-full-name", "HEAD", "--")
        self._listing = repo.start("rev-parse", *wanted)

    def result(self) -> BranchAndTrunk | None:
        """None before the branch's first commit."""
        done = self._listing.finish()
        if done.code:
            return None
        head, *tips, ref, _ = done.text.split("\n")
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
        is_on_trunk = not self._has_remote and branch in _LOCAL_TRUNK_NAMES
        return BranchAndTrunk(CommitId(head), branch, [CommitId(tip) for tip in tips], is_on_trunk)


def _trunks(repo: Repo) -> Sequence[str]:
    return _REMOTE_TRUNKS if repo.remotes() else _LOCAL_TRUNKS

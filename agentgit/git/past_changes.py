"""What the latest commits changed in some files."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

_MAX_PATCH_BYTES = 4 << 20
# With these, commits that leave the files alone count too, and so the count bounds the walk.
_WALK = ("--first-parent", "--full-history", "--sparse", "--diff-merges=first-parent")
_PATCH = ("-p", "-U0", "--format=", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")


class PastChange(NamedTuple):
    """One hunk of one commit."""

    removed: list[bytes]
    added: list[bytes]


def past_changes(
    repo: Repo, tip: CommitId, paths: Sequence[RepoPath], commits: int
) -> list[PastChange]:
    """The hunks that removed lines of `paths` in the last `commits` up to `tip`, newest first."""
    options = (*_WALK, *_PATCH, "--inter-hunk-context=0", "--no-show-signature", "--no-follow")
    log = repo.start("log", *options, f"-{commits}", tip, "--", *paths)
    changes = []
    hunk = None
    size = 0
    for row in log.rows(b"\n"):
        if row.startswith(b"@@"):
            hunk = PastChange([], [])
            changes.append(hunk)
        elif row.startswith(b"diff "):
            hunk = None
        elif hunk and row.startswith(b"-"):
            hunk.removed.append(row[1:])
        elif hunk and row.startswith(b"+"):
            hunk.added.append(row[1:])
        size += len(row)
        if size > _MAX_PATCH_BYTES:
            log.stop()
            break
    return [change for change in changes if change.removed]

"""The commits of the records' refs that are known to hold no decision and no assumption.

While every ref is at one of them, a commit has no reasons to check, and need not open the index.
They are kept on one line, which the pre-commit shim reads too.
"""

from __future__ import annotations

from agentgit.model.kinds import REASON_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from agentgit.model.record import Record
    from agentgit.workspace.workspace import Workspace

_FILE = "no-reasons"
_MOST_KEPT = 200


def known(workspace: Workspace) -> list[str]:
    try:
        with open(workspace.shared_file(_FILE), "rb") as file:
            return file.read().decode(errors="replace").split()
    except OSError:
        return []


def remember(workspace: Workspace, commits: Iterable[str], afresh: bool = False) -> None:
    """It needs no lock: an id that is torn or lost only costs a look at the index."""
    if workspace.read_only:
        return
    try:
        with open(workspace.shared_file(_FILE), "w" if afresh else "a") as file:
            file.write("".join(f" {commit}" for commit in commits))
    except OSError:
        pass


def note_append(workspace: Workspace, old: str | None, new: str, added: Sequence[Record]) -> None:
    """What held for `old` holds for `new`, unless a reason was `added` between them."""
    commits = known(workspace)
    if (old is None or old in commits) and not any(r.kind in REASON_KINDS for r in added):
        remember(workspace, [new], afresh=len(commits) >= _MOST_KEPT)

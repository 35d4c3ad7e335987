"""Where a record stands on one file."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.model.ids import CommitId

FRESH = "fresh"
STALE = "stale"
UNMEASURED = "unmeasured"
WORST_FIRST = (STALE, UNMEASURED, FRESH)
UNCOMMITTED = CommitId("uncommitted")  # in place of a commit id

CHANGED = "its code changed"
GONE = "its code is gone from this file"
NEVER_LANDED = "its code is not in this file's history"


class Placement(NamedTuple):
    """For a `change` record, the state is always fresh, and `lines` are those it still claims."""

    lines: list[int]  # counted from 1
    state: str
    reason: str = ""
    stale_since: CommitId | None = None  # the commit that made it stale
    landed: Sequence[CommitId] = ()  # the commits that brought its code
    new_code: bool = False  # that code was not yet there when the record's branch began
    certainty: int = 0  # to settle which session wrote a line that several claim
    # The first-parent commit that made it stale. If that is a merge, `stale_since` may be a
    # commit that the merge brought.
    changed_in: CommitId | None = None
    # Whether it turns on more than the record and this file's history, such as on the branch.
    has_dependencies: bool = False

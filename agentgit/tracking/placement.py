"""Where a record stands on one file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

FRESH, STALE, UNMEASURED = "fresh", "stale", "unmeasured"
WORST_FIRST = (STALE, UNMEASURED, FRESH)
UNCOMMITTED = "uncommitted"  # in place of a commit id

CHANGED = "its code changed"
GONE = "its code is gone from this file"
NEVER_LANDED = "its code is not in this file's history"


class Placement(NamedTuple):
    """For a `change` record, only the lines and the landing mean anything."""

    lines: list[int]  # counted from 1
    state: str
    reason: str = ""
    stale_since: str | None = None  # the commit that made it stale
    landed: Sequence[str] = ()  # the commits that brought its code
    new_code: bool = False  # that code was not yet there when the record's branch began
    certainty: int = 0  # to settle which session wrote a line that several claim
    # The first-parent commit that made it stale. If that is a merge, `stale_since` may be a
    # commit that the merge brought.
    changed_in: str | None = None

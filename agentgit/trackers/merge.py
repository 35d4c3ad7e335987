"""The three-way merge of one field: ours, theirs, and what each was at the last sync."""

import re
from collections.abc import Sequence, Set
from enum import Enum

from agentgit.trackers.connection import digest

_ESCAPE_OR_SPACE = re.compile(r"\\(?=[^\w\s])|\\(?=_)|\s+")
_BULLET = re.compile(r"^[ \t]*[*+](?= )", re.MULTILINE)


class Verdict(Enum):
    UNCHANGED = "unchanged"
    AGREED = "agreed"  # they are alike, and the baseline does not say so yet
    PUSH = "push"
    PULL = "pull"
    CONFLICT = "conflict"


def hashes(ours: str, theirs: str) -> list[str]:
    return [digest(ours), digest(theirs)]


def merge_value(field: str, ours: str, theirs: str, baseline: Sequence[str]) -> Verdict:
    """With no baseline, a side that has nothing takes what the other has."""
    our_hash, their_hash = hashes(ours, theirs)
    nothing = digest("todo" if field == "status" else "")
    our_last, their_last = baseline if len(baseline) == 2 else (nothing, nothing)
    ours_changed, theirs_changed = our_hash != our_last, their_hash != their_last
    if not ours_changed and not theirs_changed:
        return Verdict.UNCHANGED
    if ours == theirs:
        return Verdict.AGREED
    if ours_changed and theirs_changed:
        return Verdict.AGREED if _are_alike(field, ours, theirs) else Verdict.CONFLICT
    return Verdict.PUSH if ours_changed else Verdict.PULL


def _are_alike(field: str, ours: str, theirs: str) -> bool:
    """Whether theirs is what a tracker makes of ours, as after a push whose reply was lost."""
    if field == "owner":
        return ours.removeprefix("@").casefold() == theirs.casefold()
    return field == "body" and _plain(ours) == _plain(theirs)


def _plain(markdown: str) -> str:
    return _ESCAPE_OR_SPACE.sub("", _BULLET.sub("-", markdown))


def merge_links(ours: Set[str], theirs: Set[str], baseline: Set[str]) -> Set[str]:
    """What either side added, without what either side removed."""
    return (ours & theirs) | ((ours | theirs) - baseline)


def links_baseline(ours: Set[str], theirs: Set[str], baseline: Set[str]) -> Set[str]:
    """The next baseline. It keeps in view a change that has not gone across yet."""
    return (ours & theirs) | ((ours | theirs) & baseline)

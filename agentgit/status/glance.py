"""A quick look at a record's lines, which spares most records the cost of being judged."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

from agentgit.anchors.line_hashes import TELLING, bare, digest, flowed, line_key, split_lines
from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo
from agentgit.model.anchor import CONTEXT, Anchor
from agentgit.model.record import Record
from agentgit.tracking.revision import Revision

INTACT = "intact"  # byte for byte, among the same neighbours
EDITED = "edited"  # the same neighbours hold something else between them
ABSENT = "absent"  # changed or moved; only history can say which
UNCLEAR = "unclear"  # it is there, but its layout or its neighbours differ
_MOST_TRIED = 20


class Glance:
    def __init__(self, repo: Repo, revision: Revision) -> None:
        self._repo, self._revision, self._file = repo, revision, cache(self._read)

    def at(self, record: Record, elsewhere: Sequence[str] = ()) -> str:
        """Code that is absent from its own file is looked for in the files `elsewhere`."""

        def look(anchor: Anchor) -> str:
            if (here := self._file(anchor.path).at(anchor)) != ABSENT:
                return here
            others = (self._file(path).at(anchor) for path in elsewhere)
            return next((seen for seen in others if seen in (INTACT, EDITED)), ABSENT)

        seen = {look(anchor) for anchor in record.anchors}
        return next((look for look in (EDITED, ABSENT, UNCLEAR, INTACT) if look in seen), UNCLEAR)

    def holds_any(self, record: Record) -> bool:
        """Whether one of its anchors stands whole, among the same neighbours."""
        return any(self._file(a.path).holds(a) for a in record.anchors[:_MOST_TRIED])

    def moved_to(self, record: Record, path: str) -> bool:
        """Whether most of an anchor's lines are in `path`, and no longer in its own file."""
        anchors = record.anchors[:_MOST_TRIED]
        return any(
            self._file(path).has_most(a) and not self._file(a.path).has_most(a) for a in anchors
        )

    def telling_keys(self, path: str) -> set[str]:
        return self._file(path).telling_keys()

    def _read(self, path: str) -> _File:
        try:
            return _File(split_lines(self._revision.read(self._repo, path) or b"") or [])
        except AgentGitError:  # it is too large
            return _File([])


class _File:
    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    def at(self, anchor: Anchor) -> str:
        if anchor.unmeasured or not anchor.text_hash:
            return UNCLEAR
        if not anchor.lines:
            return INTACT if digest(b"\n".join(self._lines)) == anchor.text_hash else ABSENT
        between = self._between(anchor)
        if between and digest(b"\n".join(between)) == anchor.text_hash:
            return INTACT
        if _joined(anchor.lines) in self._keys:
            return UNCLEAR
        # With no neighbours, a file that only shares its name would pass for it, edited.
        if not between or not (anchor.before or anchor.after):
            return ABSENT
        if len(between) > 2 * len(anchor.lines) + 10:
            return ABSENT
        return UNCLEAR if digest(flowed(b"".join(between))) == anchor.flow[1] else EDITED

    def holds(self, anchor: Anchor) -> bool:
        whole = _joined([*anchor.before, *anchor.lines, *anchor.after])
        return bool(anchor.lines) and whole in self._keys

    def has_most(self, anchor: Anchor) -> bool:
        own = set(anchor.lines)
        return 2 * len(own & self._distinct) > len(own)

    def telling_keys(self) -> set[str]:
        keyed = zip(self._filled, self._keys.split(), strict=True)
        return {key for place, key in keyed if len(bare(self._lines[place])) >= TELLING}

    @cached_property
    def _distinct(self) -> set[str]:
        return set(self._keys.split())

    def _between(self, anchor: Anchor) -> list[bytes]:
        """What lies between its neighbours, if they stand once, and in order."""
        above, below = self._find(anchor.before, 0), self._find(anchor.after, -1)
        span = self._filled[above + len(anchor.before) : below] if min(above, below) >= 0 else []
        return self._lines[span[0] : span[-1] + 1] if span else []

    def _find(self, context: list[str], edge: int) -> int:
        """Where some neighbours stand, or -1. Fewer than usual were at that edge of the file."""
        keys, wanted = self._keys, _joined(context)
        if len(context) == CONTEXT:
            return keys.count(" ", 0, keys.find(wanted)) if keys.count(wanted) == 1 else -1
        if edge == 0:
            return 0 if keys.startswith(wanted) else -1
        return len(self._filled) - len(context) if keys.endswith(wanted) else -1

    @cached_property
    def _filled(self) -> list[int]:
        return [place for place, line in enumerate(self._lines) if line.strip()]

    @cached_property
    def _keys(self) -> str:
        return _joined([line_key(self._lines[place]) for place in self._filled])


def _joined(keys: list[str]) -> str:
    return " ".join(["", *keys, ""])

"""Follows one file through a session's edits, and through what others did between them."""

from enum import Enum, auto
from typing import NamedTuple

from agentgit.anchors.line_hashes import split_lines, without_layout, without_spacing
from agentgit.authorship.written_lines import Edit
from agentgit.git.line_diff import changed_ranges
from agentgit.model.ids import RepoPath


class _State(Enum):
    THEIRS = auto()  # it is in the file, and the session did not write it
    WRITTEN = auto()  # it is in the file, and the session wrote it
    REMOVED = auto()  # it was someone else's, and the session removed it


class _Line(NamedTuple):
    text: bytes
    state: _State


class LineOwnership:
    """Knows which of a file's lines one session wrote, and which it removed."""

    def __init__(self, path: RepoPath, content: bytes) -> None:
        self.path = path
        self._lines = [_Line(text, _State.THEIRS) for text in split_lines(content) or []]
        self._vanished: list[Edit] = []

    def change_by_session(self, content: bytes) -> None:
        self._lines = self._changed_to(content, by_session=True)

    def change_by_others(self, content: bytes) -> None:
        lines = self._changed_to(content, by_session=False)
        # If a stash or a checkout took all of the session's lines away, they may come back.
        if _has_written(self._lines) and not _has_written(lines):
            self._vanished.append(self.net_edit())
        self._lines = lines

    def count_written(self) -> int:
        return sum(line.state is _State.WRITTEN and bool(line.text.strip()) for line in self._lines)

    def net_edit(self) -> Edit:
        """Returns the file as it would be without the session, and as it is."""
        return Edit(self.path, self._without(_State.WRITTEN), self._without(_State.REMOVED))

    def edits_to_credit(self) -> list[Edit]:
        """Returns the net edit, after any earlier ones that others undid entirely."""
        return [*self._vanished, self.net_edit()]

    def _without(self, state: _State) -> bytes:
        return b"".join(line.text + b"\n" for line in self._lines if line.state is not state)

    def _changed_to(self, content: bytes, by_session: bool) -> list[_Line]:
        new = split_lines(content) or []
        # `positions[n]` is where the file's line n is in `_lines`, which holds removed lines too.
        positions = [at for at, line in enumerate(self._lines) if line.state is not _State.REMOVED]
        old = [self._lines[at].text for at in positions]
        if old == new:
            return self._lines
        positions.append(len(self._lines))

        lines: list[_Line] = []
        old_done = 0
        new_done = 0
        for removed, added in changed_ranges(
            list(map(without_spacing, old)), list(map(without_spacing, new))
        ):
            start = positions[removed.start]
            stop = positions[removed.stop]
            lines += _respaced(self._lines[old_done:start], new[new_done : added.start])
            replace = _replaced_by_session if by_session else _replaced_by_others
            lines += replace(self._lines[start:stop], new[added.start : added.stop])
            old_done = stop
            new_done = added.stop
        return lines + _respaced(self._lines[old_done:], new[new_done:])


def _has_written(lines: list[_Line]) -> bool:
    return any(line.state is _State.WRITTEN and line.text.strip() for line in lines)


def _respaced(kept: list[_Line], texts: list[bytes]) -> list[_Line]:
    """Returns lines that changed in layout at most, with their new texts and their old states."""
    new_texts = iter(texts)
    lines = []
    for line in kept:
        if line.state is _State.REMOVED:
            lines.append(line)
        else:
            lines.append(_Line(next(new_texts), line.state))
    return lines


def _replaced_by_session(old: list[_Line], new: list[bytes]) -> list[_Line]:
    removed = [_Line(line.text, _State.REMOVED) for line in old if line.state is not _State.WRITTEN]
    return removed + [_Line(text, _State.WRITTEN) for text in new]


def _replaced_by_others(old: list[_Line], new: list[bytes]) -> list[_Line]:
    """The session keeps its lines if they were only wrapped anew, as a formatter does."""
    written = without_layout(b"".join(line.text for line in old if line.state is _State.WRITTEN))
    is_rewrapped = bool(written) and written == without_layout(b"".join(new))
    state = _State.WRITTEN if is_rewrapped else _State.THEIRS
    removed = [line for line in old if line.state is _State.REMOVED]
    return removed + [_Line(text, state) for text in new]

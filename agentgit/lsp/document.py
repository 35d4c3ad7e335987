"""An open file: its text now, and what was last worked out for it. Lines count from 0."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from agentgit.model.record import Record
from agentgit.service.blame import Line, Reason
from agentgit.service.editor import Annotations, WorktreeState, WritingCommit, changed_ranges


def lines_of(text: str) -> list[str]:
    """As git counts them. `str.splitlines`, which pygls uses, also splits at a form feed."""
    return text.replace("\r\n", "\n").split("\n")


class EarlierLine(NamedTuple):
    """Where a line of today's text was when the file was annotated."""

    position: int | None  # None for a line that has been added since
    is_edited: bool


class Snapshot:
    """One version of the text, with its annotations arranged by line."""

    def __init__(self, text: str, annotations: Annotations) -> None:
        self.text = text
        self.lines = lines_of(text)
        self.annotations = annotations
        self.writing_commits: dict[int, WritingCommit | None] = {}  # of the lines hovered over
        blame = annotations.blame
        self._reasons = {reason.record.id: reason for reason in blame.reasons}
        self._about_the_file = [
            reason
            for reason in blame.reasons
            if is_on_a_whole_file(reason.record) and not reason.lines and not reason.status.ended
        ]

    def blamed_line(self, position: int) -> Line | None:
        lines = self.annotations.blame.lines
        return lines[position] if position < len(lines) else None

    def reasons_on(self, position: int) -> list[Reason]:
        """Those about the whole file count as being on its first line."""
        line = self.blamed_line(position)
        on_line = [self._reasons[key] for key in line.records] if line else []
        return best_first(on_line) + (best_first(self._about_the_file) if position == 0 else [])

    def reasons_by_first_line(self) -> dict[int, list[Reason]]:
        starting = {0: list(self._about_the_file)}
        for reason in self._reasons.values():
            if reason.lines:
                starting.setdefault(reason.lines[0] - 1, []).append(reason)
        return {line: best_first(found) for line, found in sorted(starting.items()) if found}


def is_on_a_whole_file(record: Record) -> bool:
    return any(not anchor.lines for anchor in record.anchors)


def best_first(reasons: list[Reason]) -> list[Reason]:
    """Those that hold come before the stale, and the newer before the older."""
    newest_first = sorted(reasons, key=lambda reason: reason.record.time, reverse=True)
    return sorted(newest_first, key=lambda reason: reason.status.is_outdated)


class Document:
    def __init__(self, item: types.TextDocumentItem, file: str, codec: PositionCodec) -> None:
        self.uri = item.uri
        self.version = item.version
        self.text = item.text
        self.file = file
        self.is_modified = False  # since it was opened or saved
        self.worktree: WorktreeState | None = None  # as it was before `snapshot` was made
        self.snapshot: Snapshot | None = None  # None if there is nothing to show, or not yet
        self.is_current = asyncio.Event()  # clear while a refresh is due or under way
        self._codec = codec

    @property
    def content(self) -> bytes:
        return self.text.encode(errors="replace")

    async def wait_until_current(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.is_current.wait()

    def earlier_lines(self, snapshot: Snapshot, positions: range) -> list[EarlierLine]:
        """Shift lines back over the edits that were made since the snapshot."""
        is_same = self.text == snapshot.text
        changes = [] if is_same else changed_ranges(snapshot.lines, lines_of(self.text))
        found = []
        shift = 0
        for position in positions:
            while changes and changes[0].new.stop <= position:
                passed = changes.pop(0)
                shift = passed.old.stop - passed.new.stop
            if not changes or position not in changes[0].new:
                found.append(EarlierLine(position + shift, False))
                continue
            old, new = changes[0]
            offset = position - new.start
            found.append(EarlierLine(old[offset] if offset < len(old) else None, True))
        return found

    def range_of(self, lines: list[str], positions: range) -> types.Range:
        """From the first line's indent to the last one's end, in the units that the editor uses."""
        first, last = lines[positions[0]], lines[positions[-1]]
        indent = first[: len(first) - len(first.lstrip())]
        return types.Range(
            types.Position(positions[0], self._codec.client_num_units(indent)),
            types.Position(positions[-1], self._codec.client_num_units(last)),
        )

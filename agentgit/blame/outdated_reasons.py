"""The reasons that a file's uncommitted edits make stale, each with the lines to point at."""

from typing import NamedTuple

from agentgit.anchors.line_ranges import as_ranges
from agentgit.blame.annotate import Blame, Reason
from agentgit.git.line_diff import ChangedRange, changed_ranges
from agentgit.model.ids import RecordId, RepoPath
from agentgit.status.status import Status
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import UNCOMMITTED
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer

_MOST_INSERTED = 20  # past a wider gap, a record's lines are in two places


class Outdated(NamedTuple):
    status: Status
    lines: range  # counted from 1: the edit, or where the code was if it is gone


def outdated_by_edits(view: RevisionView, blamed: Blame) -> list[Outdated]:
    reasons = [reason for reason in blamed.reasons if _is_outdated_by_an_edit(reason)]
    gone = [reason.record.id for reason in reasons if not reason.lines]
    former_lines = _where_they_were(view, blamed.path, gone) if gone else {}
    outdated = []
    for reason in reasons:
        if edited := _edited_among(blamed, reason.lines):
            lines = as_ranges(edited)[0]
        else:
            first = reason.lines[0] if reason.lines else former_lines.get(reason.record.id, 1)
            lines = range(first, first + 1)
        outdated.append(Outdated(reason.status, lines))
    return outdated


def _is_outdated_by_an_edit(reason: Reason) -> bool:
    status = reason.status
    return status.is_outdated and not status.ended and reason.freshness.stale_since == UNCOMMITTED


def _edited_among(blamed: Blame, numbers: list[int]) -> list[int]:
    """Those of the lines that are uncommitted, or else such lines that were put between them."""
    own = [number for number in numbers if not blamed.lines[number - 1].commit]
    between = (number for span in as_ranges(numbers, _MOST_INSERTED) for number in span)
    return own or [number for number in between if not blamed.lines[number - 1].commit]


def _where_they_were(
    view: RevisionView, path: RepoPath, ids: list[RecordId]
) -> dict[RecordId, int]:
    """For records whose code was deleted since the commit, the line that is now in its place."""
    committed_path = view.revision.committed_path(view.repo, path)
    tracer = Tracer(view.index, Revision(view.commit))
    tracer.may_cache = False  # a file has one entry, and the edited version is the one in use
    before = tracer.trace(committed_path) if committed_path else None
    after = view.tracer.trace(path)
    if not before or not after:
        return {}
    changes = changed_ranges(before.lines, after.lines)
    last = max(len(after.lines), 1)
    return {
        record_id: min(_position_after(changes, placement.lines[0] - 1) + 1, last)
        for record_id, placement in before.place(ids).items()
        if placement.lines
    }


def _position_after(changes: list[ChangedRange], position: int) -> int:
    shift = 0
    for old, new in changes:
        if position in old:
            return new.start
        if position >= old.stop:
            shift = new.stop - old.stop
    return position + shift

"""What one file's history says of its lines and records. It is all that a repeated blame reads."""

from typing import Any, NamedTuple

from agentgit.git.history import CommitSummary
from agentgit.model.ids import CommitId, RecordId, RunId, SessionId
from agentgit.model.record import BOOKKEEPING, ChangeRecord, Record
from agentgit.tracking.file_trace import Trace
from agentgit.tracking.placement import Placement
from agentgit.tracking.trace_state import Entry, plain_summaries, typed_summaries


class LineWriter(NamedTuple):
    """The session that wrote a line."""

    session: SessionId | None
    agent: str | None
    run: RunId | None


class PlacedRecord(NamedTuple):
    record: Record  # as `Trace.record` gives it
    placement: Placement


class FileSummary(NamedTuple):
    """It leaves out whatever other files and later records may change."""

    line_commits: list[CommitId | None]  # None for a line that is not committed
    commits: dict[CommitId, CommitSummary]
    trailer_sessions: dict[CommitId, SessionId]  # the one that a commit's trailer names
    writers: dict[int, LineWriter]  # by line number, counted from 1
    records: list[PlacedRecord]  # oldest first


def summarize_file(trace: Trace, with_records: bool = True) -> FileSummary:
    """The file's summary. Without records, it tells only who wrote each line, and costs less."""
    if cached := trace.cached_summary():
        entries, rest = cached
        return _from_cache(trace, entries if with_records else {}, rest)
    summary = _work_out(trace, with_records)
    if with_records:
        _cache(trace, summary)
    return summary


def _work_out(trace: Trace, with_records: bool) -> FileSummary:
    trace.start_git_blame()
    placements = trace.placements(() if with_records else ("change",))
    commits = trace.commits()
    changes = []
    records = []
    for record_id, placement in placements.items():
        record = trace.record(record_id, trace.outline(record_id))
        if record.kind not in BOOKKEEPING:
            records.append(PlacedRecord(record, placement))
        elif isinstance(record, ChangeRecord) and placement.lines:
            changes.append(PlacedRecord(record, placement))
    return FileSummary(
        commits.by_line, commits.summaries, commits.trailer_sessions, _writers(changes), records
    )


def _writers(changes: list[PlacedRecord]) -> dict[int, LineWriter]:
    """Of several claims on a line the surest wins, and then the earliest."""
    surest_first = sorted(changes, key=lambda change: -change.placement.certainty)
    writers: dict[int, LineWriter] = {}
    for change, placement in reversed(surest_first):
        writer = LineWriter(change.session or None, change.agent, change.run)
        writers.update(dict.fromkeys(placement.lines, writer))
    return writers


def _cache(trace: Trace, summary: FileSummary) -> None:
    entries = {
        record.id: (tuple(placement), trace.outline(record.id))
        for record, placement in summary.records
    }
    lines_by_writer: dict[tuple[str | None, ...], list[int]] = {}
    for number, writer in summary.writers.items():
        lines_by_writer.setdefault(tuple(writer), []).append(number)
    commits = plain_summaries(summary.commits)
    rest = (summary.line_commits, commits, summary.trailer_sessions, lines_by_writer)
    trace.cache_summary(entries, rest)


def _from_cache(trace: Trace, entries: dict[RecordId, Entry], rest: tuple[Any, ...]) -> FileSummary:
    line_commits, commits, trailer_sessions, lines_by_writer = rest
    writers: dict[int, LineWriter] = {}
    for writer, numbers in lines_by_writer.items():
        writers.update(dict.fromkeys(numbers, LineWriter(*writer)))
    records = [
        PlacedRecord(trace.record(record_id, outline), Placement._make(placement))
        for record_id, (placement, outline) in entries.items()
    ]
    return FileSummary(line_commits, typed_summaries(commits), trailer_sessions, writers, records)

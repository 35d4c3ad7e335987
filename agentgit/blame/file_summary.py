"""To be deleted once `annotate.py` reads `tracking/file_summary.py`."""

from typing import Any, NamedTuple

from agentgit.status.freshness import of_placement
from agentgit.tracking.file_summary import summarize_file
from agentgit.tracking.file_trace import Trace

Writers = dict[int, Any]


class Sheet(NamedTuple):
    commits: Any
    about: Any
    sessions: Any
    writers: Writers
    entries: Any


def sheet_of(trace: Trace, with_reasons: bool = True) -> Sheet:
    summary = summarize_file(trace, with_reasons)
    entries = [
        (record.id, record.fields, placement.lines, tuple(of_placement(trace.path, placement)))
        for record, placement in summary.records
    ]
    return Sheet(
        summary.line_commits, summary.commits, summary.trailer_sessions, summary.writers, entries
    )

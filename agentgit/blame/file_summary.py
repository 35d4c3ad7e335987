"""What one file's history says of its lines and records. It is all that a repeated blame reads."""

from __future__ import annotations

from typing import Any, NamedTuple

from agentgit.model.record import BOOKKEEPING, Json, Record
from agentgit.status.freshness import of_placement
from agentgit.tracking.file_trace import Commits, Trace
from agentgit.tracking.placement import Placement
from agentgit.tracking.trace_cache import SHEET, recall, remember

Writers = dict[int, tuple[str | None, str | None, str | None]]  # session, agent and run, by line
# A record's id, its outline, its lines, and the fields of its `Freshness` in this file.
Entry = tuple[str, "Json", list[int], tuple[Any, ...]]


class Sheet(NamedTuple):
    """It leaves out whatever other files and later records may change."""

    commits: list[str | None]  # of each line; None for one that is not committed
    about: dict[str, tuple[str, int, str]]  # each commit's author, time and subject
    sessions: dict[str, str]  # the one that a commit's trailer names
    writers: Writers
    entries: list[Entry]  # oldest first


def sheet_of(trace: Trace, with_reasons: bool = True) -> Sheet:
    file = trace.cache + SHEET
    if (kept := recall(file)) and trace.stands_on(kept["grounds"]):
        sheet = Sheet._make(kept["sheet"])
        return sheet if with_reasons else sheet._replace(entries=[])
    sheet = _draw_up(trace, with_reasons)
    if with_reasons and (grounds := trace.grounds()):
        remember(file, {"grounds": grounds, "sheet": tuple(sheet)})
    return sheet


def _draw_up(trace: Trace, with_reasons: bool) -> Sheet:
    trace.start_git_blame()
    placements = trace.placements(() if with_reasons else ("change",))
    commits = trace.commits()
    changes, entries = [], []
    for key, placement in placements.items():
        kind = (record := trace.outline(key)).kind
        if kind not in BOOKKEEPING:
            freshness = of_placement(trace.path, _past_merges(placement, commits))
            entries.append((key, record.fields, placement.lines, tuple(freshness)))
        elif kind == "change" and placement.lines:
            changes.append(record)
    writers = _writers(changes, placements)
    return Sheet(commits.by_line, commits.about, commits.sessions, writers, entries)


def _writers(changes: list[Record], placements: dict[str, Placement]) -> Writers:
    """Of several claims on a line the surest wins, and then the earliest."""
    writers: Writers = {}
    for change in sorted(changes, key=lambda change: -placements[change.id].certainty)[::-1]:
        who = (change.session or None, change.agent, change.run)
        writers.update(dict.fromkeys(placements[change.id].lines, who))
    return writers


def _past_merges(placement: Placement, commits: Commits) -> Placement:
    """History is read along first parents; when a merge brought the edit, name the edit itself."""
    if not (brought := commits.merged.get(placement.stale_since or "")):
        return placement
    on_lines = {commits.by_line[number - 1] for number in placement.lines}
    edits = brought.intersection(on_lines)
    if placement.stale_since in on_lines or len(edits) != 1:
        return placement
    return placement._replace(stale_since=edits.pop())

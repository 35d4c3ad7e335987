"""Blame: each line's commit, session and records."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.blame.file_summary import Sheet, Writers, sheet_of
from agentgit.errors import AgentGitError
from agentgit.index.queries import knows_session, records_by_id, replacements
from agentgit.model.record import Json, Record, make_record
from agentgit.status.freshness import Freshness, Judge, worst
from agentgit.tracking.placement import STALE
from agentgit.tracking.tracer import Tracer


class Line(NamedTuple):
    number: int
    text: str
    commit: str | None  # None until it is committed
    session: str | None  # None for a person's line
    agent: str | None
    run: str | None
    records: list[str]


class Reason(NamedTuple):
    """A record about the file. One that a later record replaced is on no line."""

    record: Record
    freshness: Freshness
    lines: list[int]
    replaced_by: Sequence[tuple[str, str]]  # each later record, and how: supersedes or retires

    def as_json(self) -> Json:
        record = self.record
        about = {name: record.field_text(name) or None for name in ("agent", "session", "time")}
        fields: Json = {"id": record.id, "kind": record.kind, "summary": record.summary}
        fields |= self.freshness.as_json() | about | {"lines": self.lines}
        for key, how in self.replaced_by:
            fields.setdefault("retired_by" if how == "retires" else "superseded_by", []).append(key)
        return fields


class Blame(NamedTuple):
    path: str
    lines: list[Line]
    reasons: list[Reason]
    commits: dict[str, tuple[str, int, str]]  # author, time and subject

    def within(self, spans: list[range]) -> Blame:
        """Only some lines, counted from 1. Every record about the file is still listed."""
        kept = [line for line in self.lines if any(line.number in span for span in spans)]
        return self._replace(lines=kept)

    def as_json(self) -> Json:
        lines = [
            {"line": n, "commit": commit, "session": session, "agent": agent, "records": records}
            for n, _, commit, session, agent, _, records in self.lines
        ]
        return {"path": self.path, "lines": lines, "records": [r.as_json() for r in self.reasons]}


def blame(tracer: Tracer, path: str, with_reasons: bool = True, in_full: bool = True) -> Blame:
    """`path` is from the top of the repository. Unless `in_full`, records are only outlines."""
    trace = tracer.trace(path)
    if trace is None:
        where = "the worktree" if tracer.revision.overlay else "that revision"
        raise AgentGitError(
            f"there is no file {path} in {where}; check the path with `git ls-files`"
        )
    sheet = sheet_of(trace, with_reasons)
    writers = _trailer_sessions(tracer, sheet) | sheet.writers
    reasons = _reasons(tracer, path, sheet, in_full)
    on_line: list[list[str]] = [[] for _ in trace.lines]
    for record, _, numbers, _ in reasons:
        for number in numbers:
            on_line[number - 1].append(record.id)
    rows = zip(trace.lines, sheet.commits, on_line, strict=True)
    lines = [
        Line(n, text.decode(), commit, *writers.get(n, (None, None, None)), ids)
        for n, (text, commit, ids) in enumerate(rows, 1)
    ]
    return Blame(path, lines, reasons, sheet.about)


def _trailer_sessions(tracer: Tracer, sheet: Sheet) -> Writers:
    """The fallback for a session of which no record has reached this clone."""
    named = sheet.sessions
    unknown = {name for name in set(named.values()) if not knows_session(tracer.index, name)}
    return {
        number: (named[commit], None, None)
        for number, commit in enumerate(sheet.commits, 1)
        if commit in named and named[commit] in unknown
    }


def _reasons(tracer: Tracer, path: str, sheet: Sheet, in_full: bool) -> list[Reason]:
    """The sheet's records, with what other files and later records say of them."""
    reasons = {
        key: Reason(make_record(key, outline), Freshness._make(freshness), lines, ())
        for key, outline, lines, freshness in sheet.entries
    }
    for key, later in replacements(tracer.index, reasons).items():
        # Unmerged work replaces nothing.
        if later := [
            (k, how) for k, how in later if k not in reasons or reasons[k].freshness.landed
        ]:
            reasons[key] = reasons[key]._replace(lines=[], replaced_by=later)
    judge = Judge(tracer)
    # Only a record whose state turns on more than this file has anchors in its outline.
    unsettled = [
        reason
        for reason in reasons.values()
        if "anchors" in reason.record.fields and reason.freshness.state != STALE
    ]
    judge.prepare(reason.record for reason in unsettled if len(reason.record.paths) > 1)
    for reason in unsettled:
        record, freshness = reason.record, reason.freshness
        if len(record.paths) > 1:
            others = (judge.in_file(record, other) for other in record.paths if other != path)
            freshness = worst([freshness, *others])
        reasons[record.id] = reason._replace(freshness=judge.with_echo(record, freshness))
    if in_full:
        return [reasons[r.id]._replace(record=r) for r in records_by_id(tracer.index, reasons)]
    return list(reasons.values())

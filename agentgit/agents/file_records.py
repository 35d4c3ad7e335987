"""Choosing which dead ends and decisions to show an agent for a file."""

from __future__ import annotations

from collections.abc import Container
from itertools import zip_longest

from agentgit.agents.events import fingerprint
from agentgit.anchors.line_hashes import split_lines, telling_keys
from agentgit.authorship.edit_log import working_file
from agentgit.authorship.edit_watch import Watch
from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, records_by_id
from agentgit.model.record import Record
from agentgit.recall.brief import PREFACE, entry_line, quoted_text
from agentgit.recall.brief_scope import Scope
from agentgit.status.status import Assessor

_TITLES = {"dead_end": "Dead end", "decision": "Decision"}
_SHOWN_AT_ONCE = 6
_MOST_JUDGED = 30
_MOST_CONSIDERED = 100  # of each kind
_SHORT_HISTORY = 3000  # commits; a longer one is too slow to read for every file
_KEYS_KEPT = 40  # for each record that is held over


class FileRecords:
    """Each record is shown once to a session, and once to each of its subagents."""

    def __init__(self, watch: Watch) -> None:
        self._watch, self._index = watch, Index(watch.workspace)
        self._followed: set[str] = set()
        self._assessor = Assessor(self._index, followed=self._followed.__contains__)
        self._shown = fingerprint(["shown", watch.event.subagent])
        self._lines: list[str] = []
        counted = f"SELECT count(*) FROM entries WHERE kind IN {tuple(_TITLES)!r}"
        self._count = self._index.query(counted)[0][0]
        # While this stays the same, a second look at a file would find nothing new.
        self.stamp = [self._count, self._assessor.memo.branch]

    def show_first(self, path: str, held_over: Container[str]) -> dict[str, str]:
        """Show the most pertinent. Returns the rest, each with the hashes of its lines."""
        lines = split_lines(working_file(self._watch.root, path) or b"") or []
        telling = telling_keys(lines)
        if not self._count or not self._may_have_records(path, telling):
            return {}
        scope = Scope(self._assessor.memo, [path], "")
        self._followed.update(scope.traced)
        columns = (scope.candidates(kind, _MOST_CONSIDERED)[0] for kind in _TITLES)
        in_turn = (record for row in zip_longest(*columns) for record in row if record)
        rest = self._show(path, [record for record in in_turn if record.id not in held_over])
        if rest and self._lines:
            self._lines.append("There may be more: use the agentgit `blame` tool on the file.")
        held = {}
        for record in rest:
            keys = (key for anchor in record.anchors for key in anchor.lines)
            held[record.id] = " ".join([key for key in keys if key in telling][:_KEYS_KEPT])
        return held

    def show(self, path: str, ids: list[str]) -> None:
        if ids:
            self._followed.add(path)
            self._show(path, records_by_id(self._index, ids)[::-1])

    def text(self) -> str:
        self._assessor.save()
        return "\n".join([f"agentgit: {PREFACE}", *self._lines]) if self._lines else ""

    def _may_have_records(self, path: str, keys: set[str]) -> bool:
        """A quick look. Records under a former name alone are sought only in a short history."""
        sql = f"""SELECT EXISTS (SELECT 1 FROM paths WHERE path IN {EACH})
            OR EXISTS (SELECT 1 FROM marks WHERE key IN {EACH})"""
        here = self._index.query(sql, [each([path]), each(keys)])[0][0]
        return bool(here) or not self._watch.repo.resolve(f"HEAD~{_SHORT_HISTORY}")

    def _show(self, path: str, records: list[Record]) -> list[Record]:
        """Returns those for which there was no room."""
        watch, shown = self._watch, 0
        unseen = [
            record
            for record in records
            if record.session != watch.workspace.writer.session
            and not watch.has(self._shown, record.id)
        ]
        standings = self._assessor.by_links(unseen[:_MOST_JUDGED])
        for at, standing in enumerate(standings):
            record = standing.record
            if shown == _SHOWN_AT_ONCE:
                return unseen[at:]
            if not standing.ended:
                self._assessor.by_code(standing)
            # A dead end's code is usually gone, and its lesson is not.
            lapsed = record.kind == "decision" and (standing.outdated or not standing.merged)
            if not standing.ended and not lapsed and watch.mark(self._shown, record.id):
                self._lines += [] if shown else [f"About {quoted_text(path, 60)}:"]
                self._lines.append(f"{_TITLES[record.kind]} {entry_line(standing, False)[2:]}")
                shown += 1
        return unseen[_MOST_JUDGED:]

"""Which standing reasons a change touches."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.history import changed_files
from agentgit.git.line_diff import changed_ranges
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id, replacements
from agentgit.model.kinds import REASON_KINDS
from agentgit.model.record import Json, Record
from agentgit.status.freshness import Freshness, Judge
from agentgit.tracking.placement import FRESH, STALE, Placement
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer


class Touched(NamedTuple):
    record: Record
    path: str
    freshness: Freshness  # after the change

    def as_json(self) -> Json:
        record = self.record
        about = {"id": record.id, "kind": record.kind, "summary": record.summary, "path": self.path}
        lines = dict(self.freshness.places).get(self.path, ())
        return about | {"lines": list(lines)} | self.freshness.as_json()


def touched(
    index: Index, old: Revision, new: Revision, kinds: Collection[str] = REASON_KINDS
) -> list[Touched]:
    """The records whose code changes in more than layout, root causes before their echoes."""
    repo = index.workspace.repo
    exists = f"SELECT 1 FROM entries WHERE kind IN ({','.join('?' * len(kinds))}) LIMIT 1"
    if old.commit is None or not index.query(exists, list(kinds)):
        return []
    before, after = Tracer(index, old), Tracer(index, new)
    changes = (
        new.uncommitted(repo) if new.overlay else changed_files(repo, old.commit, new.commit or "")
    )
    paths: dict[str, str] = {}
    for was, now in changes:
        try:
            if not was or not (trace := before.trace(was)) or not trace.may_have_records(kinds):
                before.forget(was or "")
                continue
            later = after.trace(now) if now else None
        except AgentGitError as error:
            index.workspace.warn(str(error))
            continue
        removed = [lines for lines, _ in changed_ranges(trace.lines, later.lines if later else [])]
        for key, placement in trace.placements(kinds).items():
            if _is_hit(placement, removed):
                paths[key] = now or was
    judge = Judge(after)
    standing = _standing(index, judge, paths)
    judge.prepare(standing)
    roots = [
        Touched(record, paths[record.id], state)
        for record in standing
        if (state := judge.own(record)).state != FRESH
    ]
    return roots + _echoes(index, judge, roots, kinds)


def _is_hit(placement: Placement, removed: list[range]) -> bool:
    if not placement.lines:  # about the whole file
        return placement.state == FRESH and bool(removed)
    first, last = placement.lines[0] - 1, placement.lines[-1] - 1
    own = {line - 1 for line in placement.lines}
    return any(
        not own.isdisjoint(lines) if lines else first < lines.start <= last for lines in removed
    )


def _standing(index: Index, judge: Judge, ids: Collection[str]) -> list[Record]:
    """Those that nothing has retired or superseded. Work that is not merged here does neither."""
    later = replacements(index, ids)
    successors = records_by_id(index, {key for links in later.values() for key, _ in links})
    counting = {r.id for r in successors if not r.anchors or judge.own(r).landed}
    standing = [key for key in ids if counting.isdisjoint(k for k, _ in later.get(key, ()))]
    return records_by_id(index, standing)


def _echoes(
    index: Index, judge: Judge, roots: list[Touched], kinds: Collection[str]
) -> list[Touched]:
    echoes: list[Touched] = []
    seen = {root.record.id for root in roots}
    level = [root.record for root in roots if root.freshness.state == STALE]
    while level:
        # What depended on a record also depends on its confirmation.
        names = [key for r in level for key in (r.id, *r.links.get("confirms", ()))]
        dependents = replacements(index, names, ("depends_on",)).values()
        level = _standing(index, judge, {key for links in dependents for key, _ in links} - seen)
        seen.update(record.id for record in level)
        for record in level:
            if record.kind in kinds and (state := judge.judge(record)).root_cause:
                echoes.append(Touched(record, next(iter(record.paths), ""), state))
    return echoes

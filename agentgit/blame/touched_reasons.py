"""Finds the standing decisions and assumptions whose code a change touches."""

from collections.abc import Collection
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.history import FileChange, changed_files
from agentgit.git.line_diff import changed_ranges
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.index.status_queries import has_any_of_kinds, linking_to
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.kinds import REASON_KINDS
from agentgit.model.record import Json, Record
from agentgit.status.freshness import Freshness
from agentgit.status.status import status_of
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import FRESH, STALE, Placement
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer


class ChangedLine(NamedTuple):
    """Where a record's lines were replaced or removed."""

    path: RepoPath
    number: int  # after the change, counted from 1


class Touched(NamedTuple):
    record: Record
    path: RepoPath
    freshness: Freshness  # after the change

    def as_json(self) -> Json:
        return {
            "id": self.record.id,
            "kind": self.record.kind,
            "summary": self.record.summary,
            "path": self.path,
            "lines": list(dict(self.freshness.places).get(self.path, ())),
            **self.freshness.as_json(),
        }


def touched(
    index: Index, old: Revision, new: Revision, kinds: Collection[str] = REASON_KINDS
) -> list[Touched]:
    """The records whose code changes in more than layout, then those that depend on them."""
    if old.commit is None or not has_any_of_kinds(index, kinds):
        return []
    with RevisionView(index, new) as view:
        suspects = on_changed_lines(view, old, kinds)
        causes = []
        for status in status_of(view, records_by_id(index, suspects), ask_merged=False):
            verdict = status.freshness
            if status.ended or not verdict or verdict.state == FRESH or verdict.root_cause:
                continue
            causes.append(Touched(status.record, suspects[status.record.id].path, verdict))
        return causes + _depending_on(view, causes, kinds)


def on_changed_lines(
    view: RevisionView, old: Revision, kinds: Collection[str]
) -> dict[RecordId, ChangedLine]:
    """The records that the change from `old` to the view may have made stale, ended ones too."""
    if old.commit is None:
        return {}
    new = view.revision
    before = Tracer(view.index, old)
    if new.overlay or not new.commit:
        changes = new.uncommitted(view.repo)
    else:
        changes = changed_files(view.repo, old.commit, new.commit)
    suspects: dict[RecordId, ChangedLine] = {}
    for change in changes:
        try:
            suspects |= _suspects_in(change, before, view.tracer, kinds)
        except AgentGitError as error:  # one file that is too large must not hide the others
            view.index.workspace.warn(str(error))
    return suspects


def _suspects_in(
    change: FileChange, before: Tracer, after: Tracer, kinds: Collection[str]
) -> dict[RecordId, ChangedLine]:
    """The records that one file's change may have made stale."""
    if change.old is None:
        return {}
    trace = before.trace(change.old)
    if trace is None or not trace.may_have_records(kinds):
        before.evict(change.old)
        return {}
    later = after.trace(change.new) if change.new else None
    new_lines = later.lines if later else []
    ranges = changed_ranges(trace.lines, new_lines)
    replaced = [each.old for each in ranges]
    placements = trace.placements(kinds)
    fresh_ids = [key for key, placement in placements.items() if placement.state == FRESH]
    placed_after = later.place(fresh_ids) if later and replaced else {}
    suspects = {}
    for key, placement in placements.items():
        # A change above a record's lines can put them in another block, a string or a comment.
        went_stale = key in placed_after and placed_after[key].state == STALE
        if went_stale or _overlaps(placement, replaced):
            first = min(placement.lines, default=1)
            line = next((each.new.start + 1 for each in ranges if each.old.stop >= first), 1)
            suspects[key] = ChangedLine(change.new or change.old, min(line, len(new_lines)) or 1)
    return suspects


def _overlaps(placement: Placement, replaced: list[range]) -> bool:
    """Whether lines of the record were replaced, or new lines were put among them."""
    if not placement.lines:  # it is about the whole file
        return placement.state == FRESH and bool(replaced)
    own = {number - 1 for number in placement.lines}
    first, last = min(own), max(own)
    for lines in replaced:
        is_insertion_among_them = not lines and first < lines.start <= last
        if is_insertion_among_them or not own.isdisjoint(lines):
            return True
    return False


def _depending_on(
    view: RevisionView, causes: list[Touched], kinds: Collection[str]
) -> list[Touched]:
    found = []
    seen = {cause.record.id for cause in causes}
    level = [cause.record for cause in causes if cause.freshness.state == STALE]
    while level:
        # What depended on a record also depends on its confirmation.
        needed = [key for record in level for key in (record.id, *record.links.get("confirms", ()))]
        dependents = [r for r in linking_to(view.index, needed, ["depends_on"]) if r.id not in seen]
        seen.update(record.id for record in dependents)
        level = []
        for status in status_of(view, dependents, ask_merged=False):
            if status.ended:
                continue
            record = status.record
            level.append(record)
            if record.kind in kinds and status.freshness and status.freshness.root_cause:
                found.append(
                    Touched(record, next(iter(record.paths), RepoPath("")), status.freshness)
                )
    return found

"""Judges a record by its own code: follows each anchor to the revision, through any file."""

from collections.abc import Sequence

from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.code_lookups import CodeLookups, Pausing
from agentgit.status.freshness import Freshness, Place, worst
from agentgit.status.verdict_cache import Basis, VerdictCache
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import FRESH, STALE, UNCOMMITTED, UNMEASURED

FILE_GONE = "its file is gone"
_MOST_FILES_VISITED = 36  # for the anchors of one file, over all renames and moves


class CodeCheck:
    """Judges records at one revision, and caches the verdicts."""

    def __init__(self, view: RevisionView) -> None:
        self._lookups = CodeLookups(view)
        self._cache = VerdictCache(self._lookups)

    def check(self, records: Sequence[Record]) -> dict[RecordId, Freshness]:
        verdicts = self._lookups.run_all({record.id: self._judge(record) for record in records})
        self._cache.save()
        return {record.id: verdicts[record.id] for record in records}

    def _judge(self, record: Record) -> Pausing[Freshness]:
        if not record.paths:
            return Freshness(UNMEASURED, "it has no anchor")
        if cached := (yield from self._cache.get(record)):
            return cached
        follower = _CodeFollower(self._lookups, record)
        verdict = yield from follower.verdict()
        self._cache.put(record, verdict, follower.basis)
        return verdict


class _CodeFollower:
    """Follows one record's code, and notes in `basis` what the verdict turns on."""

    def __init__(self, lookups: CodeLookups, record: Record) -> None:
        self._lookups = lookups
        self._view = lookups.view
        self._moved = lookups.moved
        self._record = record
        self.basis = Basis(record.paths)

    def verdict(self) -> Pausing[Freshness]:
        parts = []
        for home in self._record.paths:
            parts.append((yield from self._from_file(home)))
        return worst(parts)

    def _from_file(self, home: RepoPath) -> Pausing[Freshness]:
        """The verdict on the anchors that were made in one file."""
        anchors = [anchor for anchor in self._record.anchors if anchor.path == home]
        if all(anchor.unmeasured and not anchor.lines for anchor in anchors):
            return Freshness(UNMEASURED, anchors[0].unmeasured, places=(Place(home, ()),))
        return (yield from self._follow(home, home, visited=set()))

    def _follow(self, home: RepoPath, path: RepoPath, visited: set[RepoPath]) -> Pausing[Freshness]:
        path = self._name_today(path)
        visited.add(path)
        placement = yield from self._lookups.placement(self._record, path)
        is_there = self._view.has_file(path)
        self.basis.files.add(path)
        if is_there:
            self.basis.placements[path] = placement
        if placement:
            self.basis.outlives_commit &= not placement.has_dependencies
            here = Freshness.of_placement(path, placement)
            taken_away_by: str | None = placement.changed_in
        else:
            taken_away_by = self._lookups.removal(path)
            self.basis.outlives_commit &= not is_there
            here = Freshness(STALE, FILE_GONE, taken_away_by, landed=taken_away_by is not None)
        if here.state != STALE:
            return here
        for other in (yield from self._other_files(path, taken_away_by)):
            if self._name_today(other) in visited or len(visited) >= _MOST_FILES_VISITED:
                continue
            there = yield from self._follow(home, other, visited)
            if there.state == FRESH and not self._holds_all(home, there):
                continue
            if there.state == FRESH or (there.places and not here.places):
                return there
        return here

    def _holds_all(self, home: RepoPath, there: Freshness) -> bool:
        """Another file's verdict covers the anchors that it has, which may be only some."""
        if len(self._record.anchors) == 1:
            return True
        self.basis.turns_on_placements_alone = False
        anchors = [anchor for anchor in self._record.anchors if anchor.path == home]
        keys = {key for place in there.places for key in self._view.line_keys(place.path)}
        return all(anchor.lines and keys.issuperset(anchor.lines) for anchor in anchors)

    def _other_files(self, path: RepoPath, change: str | None) -> Pausing[list[RepoPath]]:
        """Where the code may be, if `change` took it from `path`, or if it was never there.

        `change` is a first-parent commit, or "uncommitted".
        """
        if change and change != UNCOMMITTED:
            return (yield from self._lookups.moved_by(CommitId(change), self._record, path))
        self.basis.searched_all_files = True
        committed = [] if change else (yield from self._lookups.holding_committed(self._record))
        return committed + self._moved.holding_uncommitted(self._record)

    def _name_today(self, path: RepoPath) -> RepoPath:
        """A file's name after any renames. A file that was deleted keeps its last name."""
        names = [path]
        while removal := self._lookups.removal(path):
            self.basis.files.add(path)
            if removal == UNCOMMITTED:
                self.basis.searched_all_files = True
                self.basis.outlives_commit = False
                self.basis.turns_on_placements_alone = False
                renamed = self._moved.renamed_uncommitted(path)
            else:
                renamed = self._moved.renamed_by(CommitId(removal), path)
            if not renamed or renamed in names:
                break
            path = renamed
            names.append(path)
        return path

"""Judges a record by its own code: follows each anchor to the revision, through any file."""

from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.model.anchor import Anchor
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.freshness import Freshness, Place, worst
from agentgit.status.moved_code import MovedCode
from agentgit.status.verdict_cache import VerdictCache
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import FRESH, STALE, UNCOMMITTED, UNMEASURED, Placement
from agentgit.tracking.revision import Revision

FILE_GONE = "its file is gone"
_MOST_FILES_VISITED = 36  # for the anchors of one file, over all renames and moves


class _Basis:
    """What a verdict turns on, which decides for how long it can be cached."""

    def __init__(self, files: Sequence[RepoPath] = ()) -> None:
        self.files = set(files)
        self.searched_all_files = False
        self.outlives_commit = True  # False once it turns on the branch, the run or what is staged


class CodeCheck:
    """Judges records at one revision, and caches the verdicts."""

    def __init__(self, view: RevisionView) -> None:
        self._view = view
        self._moved = MovedCode(view)
        self._placements: dict[tuple[RepoPath, RecordId], Placement | None] = {}
        self._removals: dict[RepoPath, str | None] = {}
        self._lasting = VerdictCache(view, self._moved)
        self._basis = _Basis()  # of the record that is being judged

    def check(self, records: Sequence[Record]) -> dict[RecordId, Freshness]:
        verdicts = {}
        unknown = []
        for record in records:
            if not record.paths:
                verdicts[record.id] = Freshness(UNMEASURED, "it has no anchor")
            elif cached := self._cached(record):
                verdicts[record.id] = cached
            else:
                unknown.append(record)
        self._prepare(unknown)
        for record in unknown:
            self._basis = _Basis(record.paths)
            verdicts[record.id] = worst([self._from_file(record, path) for path in record.paths])
            self._keep(record, verdicts[record.id])
        self._lasting.save()
        return verdicts

    def _from_file(self, record: Record, home: RepoPath) -> Freshness:
        """The verdict on the anchors that were made in one file."""
        anchors = [anchor for anchor in record.anchors if anchor.path == home]
        if all(anchor.unmeasured and not anchor.lines for anchor in anchors):
            return Freshness(UNMEASURED, anchors[0].unmeasured, places=(Place(home, ()),))
        return self._follow(record, anchors, home, visited=set())

    def _follow(
        self, record: Record, anchors: list[Anchor], path: RepoPath, visited: set[RepoPath]
    ) -> Freshness:
        path = self._name_today(path)
        visited.add(path)
        self._basis.files.add(path)
        placement = self._placement(record, path)
        if placement:
            self._basis.outlives_commit &= not placement.has_dependencies
            here = Freshness.of_placement(path, placement)
        else:
            self._basis.outlives_commit &= self._view.read(path) is None
            removal = self._removal(path)
            here = Freshness(STALE, FILE_GONE, removal, landed=removal is not None)
        if here.state != STALE:
            return here
        for other in self._other_files(record, path, self._taken_away_by(path, placement)):
            if self._name_today(other) in visited or len(visited) >= _MOST_FILES_VISITED:
                continue
            there = self._follow(record, anchors, other, visited)
            if there.state == FRESH and not self._holds_all(record, anchors, there):
                continue
            if there.state == FRESH or (there.places and not here.places):
                return there
        return here

    def _holds_all(self, record: Record, anchors: list[Anchor], there: Freshness) -> bool:
        """Another file's verdict covers the anchors that it has, which may be only some."""
        if len(record.anchors) == 1:
            return True
        keys = {key for place in there.places for key in self._view.line_keys(place.path)}
        return all(anchor.lines and keys.issuperset(anchor.lines) for anchor in anchors)

    def _other_files(self, record: Record, path: RepoPath, change: str | None) -> list[RepoPath]:
        """Where the code may be, if `change` took it from `path`, or if it was never there."""
        if change and change != UNCOMMITTED:
            return self._moved.moved_by(CommitId(change), record, path)
        self._basis.searched_all_files = True
        committed = [] if change else self._moved.holding_committed(record)
        return committed + self._moved.holding_uncommitted(record)

    def _taken_away_by(self, path: RepoPath, placement: Placement | None) -> str | None:
        """The first-parent commit that changed or removed the code, or "uncommitted"."""
        return placement.changed_in if placement else self._removal(path)

    def _name_today(self, path: RepoPath) -> RepoPath:
        """A file's name after any renames. A file that was deleted keeps its last name."""
        names = [path]
        while removal := self._removal(path):
            self._basis.files.add(path)
            if removal == UNCOMMITTED:
                self._basis.searched_all_files = True
                self._basis.outlives_commit = False
                renamed = self._moved.renamed_uncommitted(path)
            else:
                renamed = self._moved.renamed_by(CommitId(removal), path)
            if not renamed or renamed in names:
                break
            path = renamed
            names.append(path)
        return path

    def _removal(self, path: RepoPath) -> str | None:
        """The commit that removed a file, or "uncommitted". None if it is here, or never was."""
        if path not in self._removals:
            self._removals[path] = self._find_removal(path)
        return self._removals[path]

    def _find_removal(self, path: RepoPath) -> str | None:
        view = self._view
        if not view.commit or "\0" in path:
            return None
        try:
            if view.revision.read(view.repo, path) is not None:
                return None
            if Revision(view.commit).read(view.repo, path) is not None:
                return UNCOMMITTED
            return view.revision.last_change(view.repo, path) or None
        except AgentGitError:  # it is too large, or leads out of the repository
            return None

    def _placement(self, record: Record, path: RepoPath) -> Placement | None:
        self._place(path, [record.id])
        return self._placements[path, record.id]

    def _place(self, path: RepoPath, ids: list[RecordId]) -> None:
        ids = [key for key in ids if (path, key) not in self._placements]
        if not ids:
            return
        try:
            trace = self._view.tracer.trace(path)
            placed = trace.place(ids) if trace else {}
        except AgentGitError as error:
            cause = str(error).partition(";")[0]
            placed = dict.fromkeys(ids, Placement([], UNMEASURED, cause))
        for key in ids:
            self._placements[path, key] = placed.get(key)

    def _prepare(self, records: list[Record]) -> None:
        """Do the first steps for all the records together, which costs far less than one by one."""
        by_file: dict[RepoPath, list[Record]] = {}
        for record in records:
            for path in record.paths:
                by_file.setdefault(self._name_today(path), []).append(record)
        commits = set()
        never_there = []
        for path, on_file in by_file.items():
            self._place(path, [record.id for record in on_file])
            for record in on_file:
                placement = self._placements[path, record.id]
                if placement and placement.state != STALE:
                    continue
                change = self._taken_away_by(path, placement)
                if change is None:
                    never_there.append(record)
                elif change != UNCOMMITTED and not self._moved.is_known(
                    record, path, CommitId(change)
                ):
                    commits.add(CommitId(change))
        self._moved.prepare_commits(commits)
        self._moved.prepare_search(never_there)

    def _cached(self, record: Record) -> Freshness | None:
        if lasting := self._lasting.get(record):
            return lasting
        entry = self._view.known.about_record(record.run, record.id)
        if entry is None:
            return None
        verdict, file_digests, uncommitted_digest = entry
        if not self._view.is_unchanged(file_digests, uncommitted_digest):
            return None
        return Freshness.from_plain(verdict)

    def _keep(self, record: Record, verdict: Freshness) -> None:
        view = self._view
        basis = self._basis
        if basis.outlives_commit:
            self._lasting.put(record, verdict, basis.files, basis.searched_all_files)
            return
        file_digests = {path: view.file_digest(path) for path in basis.files}
        uncommitted_digest = view.uncommitted_digest if basis.searched_all_files else ""
        entry = (verdict.as_plain(), file_digests, uncommitted_digest)
        view.known.keep_about_record(record.run, record.id, entry)

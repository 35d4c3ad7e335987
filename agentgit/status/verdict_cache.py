"""Keeps verdicts on records' code across commits, for as long as nothing can have changed them."""

from typing import Any, NamedTuple

from agentgit.git.file_edits import edits_between, edits_by_commit
from agentgit.git.history import first_parent_difference
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.freshness import Freshness
from agentgit.status.moved_code import MovedCode, identifying_keys
from agentgit.status.view import RevisionView

_MOST_COMMITS_CROSSED = 500  # past this, the verdicts are worked out anew
_SAVED_AGAIN_AFTER = 20  # commits; until then, crossing them costs less than saving


class _Entry(NamedTuple):
    verdict: tuple[Any, ...]
    file_digests: dict[RepoPath, str]  # of every file that was read
    base: CommitId
    head: CommitId
    sought_keys: str  # the lines that were sought in all other files, if any were


class _Crossing(NamedTuple):
    """What happened between the commit of some verdicts and today's."""

    commits: set[CommitId]
    paths: set[RepoPath]
    added_keys: set[str]


class VerdictCache:
    """One entry of the cache for each file that records are anchored in, so that each is small."""

    def __init__(self, view: RevisionView, moved: MovedCode) -> None:
        self._view = view
        self._moved = moved
        self._by_home: dict[RepoPath, dict[RecordId, tuple[Any, ...]]] = {}
        self._crossings: dict[CommitId, _Crossing | None] = {}
        self._unsaved: set[RepoPath] = set()

    def get(self, record: Record) -> Freshness | None:
        fields = self._entries(record.paths[0]).get(record.id)
        if fields is None:
            return None
        entry = _Entry(*fields)
        if not self._view.is_unchanged(entry.file_digests, ""):
            return None
        if entry.sought_keys:
            holders = self._moved.holding_uncommitted(record)
            if not entry.file_digests.keys() >= set(holders):
                return None
        return Freshness.from_plain(entry.verdict)

    def put(self, record: Record, verdict: Freshness, files: set[RepoPath], searched: bool) -> None:
        """`searched` says that the record's lines were sought in all other files."""
        digests = {path: self._view.file_digest(path) for path in files}
        sought = " ".join(identifying_keys(record)) if searched else ""
        entry = _Entry(verdict.as_plain(), digests, record.base, record.head, sought)
        self._entries(record.paths[0])[record.id] = tuple(entry)
        self._unsaved.add(record.paths[0])

    def save(self) -> None:
        view = self._view
        for home in self._unsaved if view.commit else ():
            value = (view.commit, self._by_home[home])
            view.index.workspace.cache.put(f"verdicts {home}", view.history_key, value)
        self._unsaved.clear()

    def _entries(self, home: RepoPath) -> dict[RecordId, tuple[Any, ...]]:
        if home not in self._by_home:
            self._by_home[home] = self._load(home)
        return self._by_home[home]

    def _load(self, home: RepoPath) -> dict[RecordId, tuple[Any, ...]]:
        view = self._view
        cached = view.index.workspace.cache.get(f"verdicts {home}", view.history_key)
        if cached is None:
            return {}
        commit, entries = cached
        if commit == view.commit:
            return dict(entries)
        if commit not in self._crossings:
            self._crossings[commit] = self._cross_from(commit)
        crossing = self._crossings[commit]
        if crossing is None:
            return {}
        if len(crossing.commits) > _SAVED_AGAIN_AFTER:
            self._unsaved.add(home)
        return {key: fields for key, fields in entries.items() if _survives(fields, crossing)}

    def _cross_from(self, earlier: CommitId) -> _Crossing | None:
        repo = self._view.repo
        tip = self._view.commit
        commits = first_parent_difference(repo, earlier, tip) if tip else None
        if not tip or commits is None or len(commits) > _MOST_COMMITS_CROSSED:
            return None
        paths: set[RepoPath] = set()
        for edits in edits_by_commit(repo, commits).values():
            for edit in edits:
                paths.update((edit.old_path, edit.path))
        added_keys = self._moved.keys_added_by(edits_between(repo, earlier, tip))
        return _Crossing(set(commits), paths, added_keys)


def _survives(fields: tuple[Any, ...], crossing: _Crossing) -> bool:
    _, file_digests, base, head, sought_keys = fields
    # Where a record's own commits stand in history decides where its code is looked for.
    if base in crossing.commits or head in crossing.commits:
        return False
    if not crossing.paths.isdisjoint(file_digests):
        return False
    return not sought_keys or crossing.added_keys.isdisjoint(sought_keys.split())

"""Keeps verdicts on records' code, for as long as nothing can have changed them.

A verdict that turns on the branch, the run or what is staged is kept until the next commit. Any
other is kept across commits. An edit to one of its files does not end it, so long as the record's
placement there says what it did before.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from agentgit.git.file_edits import edits_between, edits_by_commit
from agentgit.git.history import first_parent_difference
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.code_lookups import CodeLookups, Pausing
from agentgit.status.freshness import Freshness
from agentgit.status.moved_code import identifying_keys
from agentgit.tracking.placement import Placement

_MOST_COMMITS_CROSSED = 500  # past this, the verdicts are worked out anew
_SAVED_AGAIN_AFTER = 20  # commits; until then, crossing them costs less than saving
_CHANGED = ""  # in place of the digest of a file that a commit has changed since

_Digests = tuple[tuple[RepoPath, str], ...]
_Outcome = tuple[Any, ...]  # all that a verdict takes from a placement, but for its line numbers


class Basis:
    """What a verdict turns on, which decides for how long it can be cached."""

    def __init__(self, files: Sequence[RepoPath]) -> None:
        self.files = set(files)
        self.placements: dict[RepoPath, Placement | None] = {}  # in those that are there
        self.searched_all_files = False
        self.outlives_commit = True  # False once it turns on the branch, the run or what is staged
        self.turns_on_placements_alone = True  # False once anything else was read from a file


class _Entry(NamedTuple):
    verdict: tuple[Any, ...]
    file_digests: _Digests  # of every file that was read
    outcomes: dict[RepoPath, _Outcome]  # empty if any change to those files ends the verdict
    base: CommitId
    head: CommitId
    # The rest is empty unless the record's lines were sought in all other files.
    sought_keys: str
    uncommitted_digest: str
    uncommitted_holders: list[RepoPath]


class _Crossing(NamedTuple):
    """What happened between the commit of some verdicts and today's."""

    commits: set[CommitId]
    paths: set[RepoPath]
    added_keys: set[str]


class VerdictCache:
    """One entry of the cache for each file that records are anchored in, so that each is small."""

    def __init__(self, lookups: CodeLookups) -> None:
        self._lookups = lookups
        self._view = lookups.view
        self._moved = lookups.moved
        self._by_home: dict[RepoPath, dict[RecordId, tuple[Any, ...]]] = {}
        self._crossings: dict[CommitId, _Crossing | None] = {}
        self._unsaved: set[RepoPath] = set()
        # Thousands of records have the same few files.
        self._changed_files = cache(self._find_changed_files)
        self._digests_now = cache(self._find_digests_now)

    def get(self, record: Record) -> Pausing[Freshness | None]:
        lasting = self._entries(record.paths[0]).get(record.id)
        if lasting and (verdict := self._if_unchanged(record, _Entry._make(lasting))):
            return verdict
        passing = self._view.known.about_record(record.run, record.id)
        if passing and (verdict := self._if_unchanged(record, _Entry._make(passing))):
            return verdict
        for fields, outlives_commit in ((lasting, True), (passing, False)):
            if fields:
                entry = yield from self._renewed(record, _Entry._make(fields), outlives_commit)
                if entry:
                    self._keep(record, entry, outlives_commit)
                    return Freshness.from_plain(entry.verdict)
        return None

    def put(self, record: Record, verdict: Freshness, basis: Basis) -> None:
        digests = tuple((path, self._view.file_digest(path)) for path in sorted(basis.files))
        placements = basis.placements if basis.turns_on_placements_alone else {}
        outcomes = {path: _outcome(placement) for path, placement in placements.items()}
        search: tuple[str, str, list[RepoPath]] = ("", "", [])
        if basis.searched_all_files:
            keys = " ".join(identifying_keys(record))
            search = (keys, self._view.uncommitted_digest, self._holders(record, outcomes))
        entry = _Entry(
            verdict.as_plain(),
            self._digests_now(digests),
            outcomes,
            record.base,
            record.head,
            *search,
        )
        self._keep(record, entry, basis.outlives_commit)

    def save(self) -> None:
        view = self._view
        for home in self._unsaved if view.commit else ():
            value = (view.commit, self._by_home[home])
            view.index.workspace.cache.put(f"verdicts {home}", view.history_key, value)
        self._unsaved.clear()

    def _keep(self, record: Record, entry: _Entry, outlives_commit: bool) -> None:
        if outlives_commit:
            self._entries(record.paths[0])[record.id] = tuple(entry)
            self._unsaved.add(record.paths[0])
        else:
            self._view.known.keep_about_record(record.run, record.id, tuple(entry))

    def _if_unchanged(self, record: Record, entry: _Entry) -> Freshness | None:
        if self._changed_files(entry.file_digests) or not self._finds_the_same(record, entry):
            return None
        return Freshness.from_plain(entry.verdict)

    def _finds_the_same(self, record: Record, entry: _Entry) -> bool:
        """Whether its search of the uncommitted files, if it made one, would go as it did."""
        if not entry.uncommitted_digest:
            return True
        if entry.uncommitted_digest == self._view.uncommitted_digest:
            return True
        holders = self._holders(record, entry.outcomes)
        return bool(entry.outcomes) and holders == entry.uncommitted_holders

    def _holders(self, record: Record, outcomes: dict[RepoPath, _Outcome]) -> list[RepoPath]:
        """The uncommitted files that hold its code, but for the one where any search began."""
        first_file = next(iter(outcomes), None) if len(record.paths) == 1 else None
        return self._moved.holding_uncommitted(record, apart_from=first_file)

    def _renewed(
        self, record: Record, entry: _Entry, outlives_commit: bool
    ) -> Pausing[_Entry | None]:
        """The entry with today's line numbers, if the changes to its files did nothing more."""
        view = self._view
        changed = self._changed_files(entry.file_digests)
        if not entry.outcomes.keys() >= changed or not self._finds_the_same(record, entry):
            return None
        if not outlives_commit:  # the placement of uncommitted lines may turn on other files
            changed = changed.union(entry.outcomes.keys() & view.uncommitted_paths)
        state, reason, stale_since, root_cause, places, landed = entry.verdict
        for path in changed:
            placement = yield from self._lookups.placement(record, path)
            if _outcome(placement) != entry.outcomes[path] or not view.has_file(path):
                return None
            if placement:
                places = [
                    (name, tuple(placement.lines) if lines and name == path else lines)
                    for name, lines in places
                ]
        return _Entry(
            (state, reason, stale_since, root_cause, places, landed),
            self._digests_now(entry.file_digests),
            *entry[2:],
        )

    def _find_changed_files(self, digests: _Digests) -> frozenset[RepoPath]:
        return frozenset(path for path, then in digests if self._view.file_digest(path) != then)

    def _find_digests_now(self, digests: _Digests) -> _Digests:
        return tuple((path, self._view.file_digest(path)) for path, _ in digests)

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
        crossed = {key: _after(crossing, _Entry._make(fields)) for key, fields in entries.items()}
        return {key: tuple(entry) for key, entry in crossed.items() if entry}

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


def _outcome(placement: Placement | None) -> _Outcome:
    if placement is None:
        return ()
    return (
        placement.state,
        placement.reason,
        placement.stale_since,
        placement.changed_in,
        placement.has_dependencies,
        bool(placement.lines),
        bool(placement.landed),
    )


def _after(crossing: _Crossing, entry: _Entry) -> _Entry | None:
    """The entry with its files marked that those commits changed; None if it is of no more use."""
    # Where a record's own commits stand in history decides where its code is looked for.
    if entry.base in crossing.commits or entry.head in crossing.commits:
        return None
    if entry.sought_keys and not crossing.added_keys.isdisjoint(entry.sought_keys.split()):
        return None
    if crossing.paths.isdisjoint(dict(entry.file_digests)):
        return entry
    if entry.uncommitted_digest:  # its search might now find other files
        return None
    digests = tuple(
        (path, _CHANGED if path in crossing.paths else then) for path, then in entry.file_digests
    )
    return entry._replace(file_digests=digests)

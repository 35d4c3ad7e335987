"""Finds the standing dead ends whose code a change brings back."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.git.file_edits import uncommitted_paths
from agentgit.git.history import FileChange, changed_files, empty_tree
from agentgit.git.ignored_files import not_ignored
from agentgit.git.reachability import present_commits
from agentgit.git.repo import Repo
from agentgit.index.building import holds_up_hooks
from agentgit.index.fingerprint_load import load_fingerprints
from agentgit.index.fingerprint_table import candidates
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.index.status_queries import has_any_of_kinds
from agentgit.lessons.full_fingerprints import fingerprints_of
from agentgit.lessons.matching import Edit, FileVersions, edits_of
from agentgit.lessons.repeat import Repeat
from agentgit.model.fingerprint import Fingerprint
from agentgit.model.ids import RecordId, RepoPath, is_hash
from agentgit.model.record import Record
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView
from agentgit.tracking.revision import WORKTREE, Revision
from agentgit.workspace.workspace import Workspace


def repeats_in_change(index: Index, old: Revision, new: Revision) -> list[Repeat]:
    """Those that stood at `old`, the closest copy first."""
    if not has_any_of_kinds(index, ["dead_end"]):
        return []
    repo = index.workspace.repo
    repeats = _copies(index, list(_versions(repo, old, new)))
    if not new.overlay:
        repeats = [each for each in repeats if _was_known(repo, each.record, old, new)]
    repeats = _standing(index, old, repeats)
    if new.overlay:
        return repeats
    # A branch may retire the dead end that it takes up again. That a learnt one ends because its
    # code is back is no excuse: that is the very thing to report.
    with RevisionView(index, new, admits=lambda r: r.kind == "dead_end" or not r.derived) as view:
        return _not_ended(view, repeats)


def repeats_in_working_files(workspace: Workspace, files: Sequence[FileVersions]) -> list[Repeat]:
    """For a client's hooks, which do not wait for a long build of the index."""
    if holds_up_hooks(workspace):
        return []
    index = Index(workspace)
    repeats = _copies(index, files)
    if repeats:
        watched = not_ignored(workspace.repo, [each.path for each in repeats])
        repeats = [each for each in repeats if each.path in watched]
    return _standing(index, None, repeats)


def _copies(index: Index, files: Sequence[FileVersions]) -> list[Repeat]:
    """The closest copy of each dead end, whether or not it stands."""
    index.with_repair(lambda: load_fingerprints(index, partial(fingerprints_of, index.workspace)))
    best: dict[RecordId, tuple[float, Edit, Fingerprint]] = {}
    moves = _Moves(files)
    for file in files:
        edits = edits_of(file)
        found = candidates(index.query, [edit.after.keys for edit in edits])
        for edit, near in zip(edits, found, strict=True):
            for record_id, fingerprint in near:
                share = edit.share_brought_back(fingerprint)
                share_so_far = best[record_id][0] if record_id in best else 0
                if share > share_so_far and not moves.takes_out(fingerprint):
                    best[record_id] = (share, edit, fingerprint)
    repeats = []
    for record in records_by_id(index, best)[::-1]:
        share, edit, fingerprint = best[record.id]
        repeats.append(Repeat(record, edit.after.path, edit.first_line_of(fingerprint), share))
    return sorted(repeats, key=lambda each: -each.share)


class _Moves:
    """Tells code that a change only moves from code that it brings back."""

    def __init__(self, files: Sequence[FileVersions]) -> None:
        self._files = files
        self._undoing: list[Edit] | None = None

    def takes_out(self, fingerprint: Fingerprint) -> bool:
        if self._undoing is None:
            backwards = (FileVersions(file.path, file.new, file.old) for file in self._files)
            self._undoing = [edit for file in backwards for edit in edits_of(file)]
        return any(edit.share_brought_back(fingerprint) for edit in self._undoing)


def _standing(index: Index, revision: Revision | None, repeats: list[Repeat]) -> list[Repeat]:
    """Whether its own branch was ever merged does not matter: most dead ends' never are."""
    if not repeats:
        return []
    with RevisionView(index, revision) as view:
        return _not_ended(view, repeats)


def _not_ended(view: RevisionView, repeats: list[Repeat]) -> list[Repeat]:
    endings = endings_of(view, [each.record for each in repeats])
    return [each for each, ending in zip(repeats, endings, strict=True) if not ending.ended]


def _was_known(repo: Repo, record: Record, old: Revision, new: Revision) -> bool:
    """False for what was learnt only from these commits, or after them."""
    if not is_hash(record.head) or not present_commits(repo, [record.head]) or not new.commit:
        return True
    if old.commit and repo.is_ancestor(record.head, old.commit):
        return True
    if record.derived:
        return False
    return not (
        repo.is_ancestor(record.head, new.commit) or repo.is_ancestor(new.commit, record.head)
    )


def _versions(repo: Repo, old: Revision, new: Revision) -> Iterator[FileVersions]:
    for change in _changes(repo, old, new):
        try:
            before = old.read(repo, change.old) if change.old else None
            after = new.read(repo, change.new) if change.new else None
        except (AgentGitError, OSError):  # too large, or unreadable
            continue
        file = FileVersions(change.new or change.old or RepoPath(""), before or b"", after or b"")
        if not file.is_too_large:
            yield file


def _changes(repo: Repo, old: Revision, new: Revision) -> Iterable[FileChange]:
    if new.commit and not new.overlay:
        return changed_files(repo, old.commit or empty_tree(repo), new.commit)
    changes = new.uncommitted(repo)
    if new.overlay == WORKTREE:  # a new file counts before it is added
        listed = {path for change in changes for path in change}
        changes += [FileChange(p, p) for p in uncommitted_paths(repo) if p not in listed]
    return changes

"""Which records are about some files or folders, after renames and after code has moved."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from agentgit.anchors.line_hashes import split_lines, telling_keys
from agentgit.git.file_edits import commits_adding, edits_by_commit
from agentgit.git.objects import look_up
from agentgit.index.queries import records_by_id
from agentgit.index.status_queries import anchored_elsewhere_on
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.code_check import CodeCheck
from agentgit.status.moved_code import holds_most_of
from agentgit.status.view import RevisionView

MAX_RENAMES_OF_A_FILE = 50


class PathRecords(NamedTuple):
    """A record is about the paths if it is anchored at or under a name, or has one of the ids."""

    names: list[RepoPath]  # the paths that were asked for, then their files' former names
    moved_ids: set[RecordId]  # of records that were anchored elsewhere, whose code moved in


def records_about(view: RevisionView, paths: Sequence[RepoPath]) -> PathRecords:
    """Renames are followed for files and folders, and moved code for the files that are named."""
    if not paths or "." in paths:
        return PathRecords(list(paths), set())
    names = dict.fromkeys(paths)
    moved_ids: set[RecordId] = set()
    for path in paths:
        own_names = _names_of(view, path)
        names |= dict.fromkeys(own_names)
        moved_ids.update(_moved_into(view, path, own_names))
    return PathRecords(list(names), moved_ids)


def _names_of(view: RevisionView, path: RepoPath) -> list[RepoPath]:
    tip = view.commit
    if not tip:
        return [path]
    committed = [path, *_names_before_uncommitted_renames(view, path)]
    question = ("former names", *committed)
    return committed + view.known.of_revision.ask(
        question, lambda: _former_names(view, tip, committed)
    )


def _names_before_uncommitted_renames(view: RevisionView, path: RepoPath) -> list[RepoPath]:
    if not view.revision.overlay:
        return []
    is_file = view.read(path) is not None
    if is_file and look_up(view.repo, [f"{view.commit}:{path}"])[0]:
        return []
    return [
        change.old
        for change in view.revision.uncommitted(view.repo)
        if change.old and change.new and f"{change.new}/".startswith(f"{path}/")
        if change.old != change.new
    ]


def _former_names(view: RevisionView, tip: CommitId, paths: list[RepoPath]) -> list[RepoPath]:
    """Goes back one rename at a time. An earlier file of the same name is another file."""
    added = commits_adding(view.repo, tip, paths)
    created_in = {path: commits[0] for path, commits in added.items()}
    former: list[RepoPath] = []
    for _ in range(MAX_RENAMES_OF_A_FILE):
        renamed_in: dict[RepoPath, CommitId] = {}
        for commit, edits in edits_by_commit(view.repo, set(created_in.values())).items():
            for edit in edits:
                if edit.old_path != edit.path and created_in.get(edit.path) == commit:
                    renamed_in[edit.old_path] = commit
        if not renamed_in:
            break
        former += sorted(renamed_in)
        created_in = {}
        for path, commits in commits_adding(view.repo, tip, list(renamed_in)).items():
            if earlier := _first_older(view, commits, renamed_in.get(path)):
                created_in[path] = earlier
    return former


def _first_older(
    view: RevisionView, commits: list[CommitId], limit: CommitId | None
) -> CommitId | None:
    if limit is None:
        return None
    if len(commits) == 1:
        return commits[0]
    older = (c for c in commits if c != limit and view.repo.is_ancestor(c, limit))
    return next(older, None)


def _moved_into(view: RevisionView, path: RepoPath, names: list[RepoPath]) -> list[RecordId]:
    candidates = records_by_id(view.index, _may_have_moved_into(view, path, names))
    verdicts = CodeCheck(view).check(candidates)
    return [key for key, verdict in verdicts.items() if path in dict(verdict.places)]


def _may_have_moved_into(
    view: RevisionView, path: RepoPath, names: list[RepoPath]
) -> list[RecordId]:
    """The records that share lines with a file, and whose own file has lost those lines."""
    known = view.known.of_revision
    question = ("moved into", path)
    extent = view.index.extent()
    if extent and question in known.rows:
        seen_extent, file_digests, ids = known.rows[question]
        unchanged = (view.file_digest(file) == digest for file, digest in file_digests.items())
        if seen_extent == tuple(extent) and all(unchanged):
            return list(ids)
    lines = split_lines(view.read(path) or b"") or []
    sharing = anchored_elsewhere_on(view.index, telling_keys(lines), names)
    ids = [record.id for record in sharing if _has_left_home(view, record)]
    if extent:
        files = {path, *(home for record in sharing for home in record.paths)}
        known.put(question, (tuple(extent), {file: view.file_digest(file) for file in files}, ids))
    return ids


def _has_left_home(view: RevisionView, record: Record) -> bool:
    """A quick test that spares reading the history of code which was only copied."""
    return any(
        anchor.lines and not holds_most_of(anchor, view.line_keys(anchor.path))
        for anchor in record.anchors
    )


def __getattr__(name: str) -> Any:  # LEGACY
    if name not in ("ANY_KIND", "past_of"):
        raise AttributeError(name)
    import importlib

    return getattr(importlib.import_module("agentgit.status.legacy_paths"), name)

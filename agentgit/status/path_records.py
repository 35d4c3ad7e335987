"""Which records are about some files or folders, after renames and after code has moved."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.anchors.line_hashes import distinctive_keys, split_lines
from agentgit.git.file_edits import commits_adding, edits_by_commit
from agentgit.git.objects import look_up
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
    asked = list(dict.fromkeys(paths))
    committed = asked + _names_before_uncommitted_renames(view, asked)
    names = committed
    if tip := view.commit:
        question = ("former names", *committed)
        names = committed + view.known.of_revision.ask(
            question, lambda: [name for name, _ in renames(view, tip, committed)]
        )
    names = list(dict.fromkeys(names))
    return PathRecords(names, set(_moved_into(view, asked, names)))


def _names_before_uncommitted_renames(view: RevisionView, paths: list[RepoPath]) -> list[RepoPath]:
    if not view.revision.overlay or not view.commit:
        return []
    blobs = look_up(view.repo, [f"{view.commit}:{path}" for path in paths])
    if all(blobs) and all(view.read(path) is not None for path in paths):
        return []  # they are all committed files, which spares asking git about the whole worktree
    folders = tuple(f"{path}/" for path in paths)
    former = []
    for change in view.revision.uncommitted(view.repo):
        is_rename = change.new and change.old != change.new
        if change.old and is_rename and f"{change.new}/".startswith(folders):
            former.append(change.old)
    return former


def renames(
    view: RevisionView, tip: CommitId, paths: list[RepoPath]
) -> list[tuple[RepoPath, RepoPath]]:
    """Each former name of the files at or under `paths`, with that file's latest name.

    Goes back one rename at a time. An earlier file of the same name is another file.
    """
    added = commits_adding(view.repo, tip, paths)
    created_in = {path: commits[0] for path, commits in added.items()}
    former: list[tuple[RepoPath, RepoPath]] = []
    latest: dict[RepoPath, RepoPath] = {}
    for _ in range(MAX_RENAMES_OF_A_FILE):
        renamed_in: dict[RepoPath, CommitId] = {}
        later, latest = latest, {}
        for commit, edits in edits_by_commit(view.repo, set(created_in.values())).items():
            for edit in edits:
                if edit.old_path != edit.path and created_in.get(edit.path) == commit:
                    renamed_in[edit.old_path] = commit
                    latest[edit.old_path] = later.get(edit.path, edit.path)
        if not renamed_in:
            break
        former += sorted(latest.items())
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


def _moved_into(view: RevisionView, paths: list[RepoPath], names: list[RepoPath]) -> list[RecordId]:
    """The records of other files whose code is now in one of `paths`."""
    known = view.known.of_revision
    question = ("moved into", *names)
    extent = view.index.extent()
    if extent and question in known.rows:
        seen_extent, file_digests, uncommitted_digest, ids = known.rows[question]
        if seen_extent == tuple(extent) and view.is_unchanged(file_digests, uncommitted_digest):
            return list(ids)
    line_keys: set[str] = set()
    for path in paths:
        line_keys |= distinctive_keys(split_lines(view.read(path) or b"") or [])
    sharing = anchored_elsewhere_on(view.index, line_keys, names)
    candidates = [record for record in sharing if _has_left_home(view, record)]
    asked = set(paths)
    ids = []
    for key, verdict in CodeCheck(view).check(candidates).items():
        if any(place.path in asked for place in verdict.places):
            ids.append(key)
    if extent:
        files = asked.union(home for record in sharing for home in record.paths)
        file_digests = {file: view.file_digest(file) for file in files}
        uncommitted_digest = view.uncommitted_digest if candidates else ""
        known.put(question, (tuple(extent), file_digests, uncommitted_digest, ids))
    return ids


def _has_left_home(view: RevisionView, record: Record) -> bool:
    """A quick test that spares reading the history of code which was only copied."""
    return any(
        anchor.lines and not holds_most_of(anchor, view.line_keys(anchor.path))
        for anchor in record.anchors
    )

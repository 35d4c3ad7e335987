"""Narrowing a filter to the records about some files, or to those behind some commits."""

from collections.abc import Sequence

from agentgit.blame.commit_records import records_behind
from agentgit.index.index import Index
from agentgit.index.queries import Filter
from agentgit.model.ids import RepoPath
from agentgit.status.path_records import records_about
from agentgit.status.view import RevisionView


def narrow_to_paths(index: Index, wanted: Filter, paths: Sequence[RepoPath]) -> None:
    """Keep the records about these files and folders, through renames and moved code."""
    with RevisionView(index) as view:
        about = records_about(view, paths)
    wanted.paths = about.names
    wanted.moved_ids = about.moved_ids


def narrow_to_commits(index: Index, wanted: Filter, revisions: Sequence[str]) -> None:
    """Keep the records behind the commits that `git log` would list for these revisions."""
    wanted.ids = records_behind(index, revisions)

"""Narrowing a filter to the records about some files, or to those behind some commits."""

from collections.abc import Sequence

from agentgit.blame.commit_records import records_behind, records_moved_to
from agentgit.index.index import Index
from agentgit.index.queries import Filter
from agentgit.model.ids import RepoPath


def narrow_to_paths(index: Index, wanted: Filter, paths: Sequence[RepoPath]) -> None:
    """Keep the records about these files and folders, through renames and moved code."""
    wanted.paths = paths
    wanted.moved_ids = records_moved_to(index, paths)


def narrow_to_commits(index: Index, wanted: Filter, revisions: Sequence[str]) -> None:
    wanted.ids = records_behind(index, revisions)

"""Gathers what a report shows."""

from collections.abc import Sequence

from agentgit.blame.annotate import Blame, Line
from agentgit.formats.report_data import (
    PEOPLE,
    UNMERGED_SUCCESSOR,
    Report,
    ReportFile,
    ReportFolder,
    ReportSession,
    gather_report,
    utc_text,
    writer_of,
)
from agentgit.formats.report_nodes import ReportNode
from agentgit.formats.stale_causes import ADDED, GAP, REMOVED, FileDiff, StaleCause
from agentgit.planning.graph import Neighbour
from agentgit.planning.nodes import Node
from agentgit.service.caller import Caller
from agentgit.service.exportable_index import open_outgoing_index
from agentgit.service.progress import labelled_progress
from agentgit.status.freshness import Freshness
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import FRESH, STALE, UNMEASURED
from agentgit.tracking.revision import Revision

__all__ = [
    "ADDED",
    "FRESH",
    "GAP",
    "PEOPLE",
    "REMOVED",
    "STALE",
    "UNMEASURED",
    "UNMERGED_SUCCESSOR",
    "Blame",
    "FileDiff",
    "Freshness",
    "Line",
    "Neighbour",
    "Node",
    "Report",
    "ReportFile",
    "ReportFolder",
    "ReportNode",
    "ReportSession",
    "StaleCause",
    "make_report",
    "utc_text",
    "writer_of",
]


def make_report(
    caller: Caller,
    paths: Sequence[str] = (),
    revision: str | None = None,
    max_records: int | None = None,
    with_held: bool = False,
    dry_run: bool = False,
) -> Report:
    """Returns the committed files under `paths` with their records, at `revision` or else HEAD."""
    index = open_outgoing_index(caller, with_held, dry_run, with_learnt=False)
    repo = index.workspace.repo
    commit = repo.commit(revision) if revision else repo.resolve("HEAD")
    repo_paths = [repo.relative(path) for path in paths]
    progress = labelled_progress(caller, "Reading files")
    with RevisionView(index, Revision(commit)) as view:
        return gather_report(view, repo_paths, max_records, progress)

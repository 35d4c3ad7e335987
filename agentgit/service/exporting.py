"""Exports records, for another repository or another tool."""

from collections.abc import Iterator, Sequence

from agentgit.formats.exporting import json_lines, write_debrief_folder, write_json_lines
from agentgit.formats.trace_export import traces
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.exportable_index import open_outgoing_index
from agentgit.service.progress import labelled_progress
from agentgit.service.record_query import RecordQuery, resolve_query
from agentgit.status.view import RevisionView
from agentgit.tracking.revision import Revision

__all__ = ["export_debriefs", "export_records", "export_traces", "write_json_lines"]


def export_records(
    caller: Caller, query: RecordQuery, with_held: bool = False, dry_run: bool = False
) -> Iterator[Json]:
    """Returns the lines of a `jsonl` export, oldest first. Bookkeeping records are among them."""
    index = open_outgoing_index(caller, with_held, dry_run)
    return json_lines(index, resolve_query(index, query._replace(bookkeeping=True)))


def export_debriefs(
    caller: Caller, query: RecordQuery, folder: str, with_held: bool = False, dry_run: bool = False
) -> int:
    """Writes an agent-memory folder, and returns how many debriefs it holds for the query."""
    index = open_outgoing_index(caller, with_held, dry_run)
    return write_debrief_folder(index, resolve_query(index, query), folder, dry_run)


def export_traces(
    caller: Caller,
    revision: str = "HEAD",
    paths: Sequence[str] = (),
    with_held: bool = False,
    dry_run: bool = False,
) -> list[Json]:
    """Returns Agent Trace records for the lines that agents wrote and `revision` still has."""
    index = open_outgoing_index(caller, with_held, dry_run)
    repo = index.workspace.repo
    with RevisionView(index, Revision(repo.commit(revision))) as view:
        repo_paths = [repo.relative(path) for path in paths]
        return traces(view, repo_paths, labelled_progress(caller, "Reading files"))

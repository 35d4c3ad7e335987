"""Saying that records still hold, or that they no longer apply."""

from collections.abc import Sequence

from agentgit.index.queries import matching_prefix
from agentgit.model.record import Record
from agentgit.planning.graph import Graph
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.status.view import RevisionView
from agentgit.writing.confirm_retire import Retirement, write_confirmations, write_retirements

__all__ = ["Retirement", "confirm", "retire"]


def confirm(
    caller: Caller,
    ids: Sequence[str],
    places: Sequence[str] = (),
    dry_run: bool = False,
    reason: str = "",
) -> list[Record]:
    """Write each record again, anchored to the working files, and return the new records."""
    with RevisionView(open_index(caller, dry_run)) as view:
        return write_confirmations(view, _as_ids(view, ids), places, dry_run, reason)


def retire(
    caller: Caller, ids: Sequence[str], reason: str = "", dry_run: bool = False
) -> list[Retirement]:
    """Retire each record. Retiring one that is retired here already writes nothing."""
    with RevisionView(open_index(caller, dry_run)) as view:
        return write_retirements(view, _as_ids(view, ids), reason, dry_run)


def _as_ids(view: RevisionView, given: Sequence[str]) -> list[str]:
    """What starts no record's id may be the name of a node, which is all that `graph` lists."""
    graph = Graph(view)
    ids = []
    for text in given:
        is_a_name = not matching_prefix(view.index, text) and graph.named(text)
        ids.append(graph.find(text).record.id if is_a_name else text)
    return ids

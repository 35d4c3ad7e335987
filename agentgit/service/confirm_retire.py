"""Saying that records still hold, or that they no longer apply."""

from collections.abc import Sequence

from agentgit.model.record import Record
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
        return write_confirmations(view, ids, places, dry_run, reason)


def retire(
    caller: Caller, ids: Sequence[str], reason: str = "", dry_run: bool = False
) -> list[Retirement]:
    """Retire each record. Retiring one that is retired here already writes nothing."""
    with RevisionView(open_index(caller, dry_run)) as view:
        return write_retirements(view, ids, reason, dry_run)

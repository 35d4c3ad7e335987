"""What has changed since a debrief was written, among the records that it sums up."""

from agentgit.index.queries import of_runs, records_by_id
from agentgit.index.status_queries import closing_record
from agentgit.model.kinds import KINDS
from agentgit.model.record import DecisionRecord, Record
from agentgit.status.endings import Endings, endings_of
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

_MOST_OF_A_SESSION = 100
_CLAIMS = ("decision", "assumption", "finding")


def outranking_records(view: RevisionView, debrief: Record) -> list[Status]:
    """The claims of the debrief's session that have since been ended, disputed or made stale."""
    journal = _journal_behind(view, debrief)[-_MOST_OF_A_SESSION:]
    own_ids = {record.id for record in journal}
    suspects = []
    for endings in endings_of(view, [record for record in journal if record.kind in _CLAIMS]):
        session_knew = own_ids.intersection(endings.superseded_by)
        if session_knew or _was_only_confirmed(view, endings):
            continue
        if endings.ended or endings.conflicts or isinstance(endings.record, DecisionRecord):
            suspects.append(endings.record)
    return [
        status
        for status in status_of(view, suspects)
        if status.ended or status.conflicts or (status.merged and status.is_stale)
    ]


def _journal_behind(view: RevisionView, debrief: Record) -> list[Record]:
    """The entries of the run that a debrief closed, and of the run before, oldest first."""
    close = closing_record(view.index, debrief.id)
    if close is None:
        return []
    return [r for r in of_runs(view.index, [close.run, close.follows]) if r.kind in KINDS]


def _was_only_confirmed(view: RevisionView, endings: Endings) -> bool:
    if not endings.superseded_by:
        return False
    successors = records_by_id(view.index, endings.superseded_by)
    return all(endings.record.id in later.links.get("confirms", ()) for later in successors)

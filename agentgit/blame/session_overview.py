"""What the session that wrote a line planned and achieved, for a line that has no reason."""

from datetime import datetime

from agentgit.blame.annotate import Line
from agentgit.index.queries import Filter, select
from agentgit.model.record import Record
from agentgit.status.endings import endings_of
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

_KINDS = ("plan", "outcome")
_MAX_CONSIDERED = 500  # the latest of a session


def overview_of(view: RevisionView, line: Line) -> list[Status]:
    """Returns at most one plan and one outcome.

    They are from the run that wrote the line, or else from the session's run nearest in time.
    """
    if not line.session:
        return []
    wanted = Filter(kinds=_KINDS, sessions=[line.session])
    records = list(filter(view.admits, select(view.index, wanted, _MAX_CONSIDERED)))
    standing = [endings.record for endings in endings_of(view, records) if not endings.ended]
    if not standing:
        return []
    run = line.run
    if all(record.run != run for record in standing):
        run = _nearest(view, line, standing).run
    latest = {record.kind: record for record in reversed(standing) if record.run == run}
    return status_of(view, [latest[kind] for kind in _KINDS if kind in latest], ask_merged=False)


def _nearest(view: RevisionView, line: Line, newest_first: list[Record]) -> Record:
    of_its_run = Filter(kinds=["change"], sessions=[line.run or ""], bookkeeping=True)
    changes = select(view.index, of_its_run, _MAX_CONSIDERED)
    # A run may have made many commits.
    changes = [change for change in changes if change.commit == line.commit] or changes
    if not changes:
        return newest_first[0]
    written = datetime.fromisoformat(changes[0].time)
    return min(newest_first, key=lambda record: abs(datetime.fromisoformat(record.time) - written))

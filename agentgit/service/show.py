"""Looking one record up by its id, or the records behind one commit."""

from collections.abc import Callable

from agentgit.index.index import Index
from agentgit.index.queries import find, matching_prefix
from agentgit.model.ids import SHORT_ID
from agentgit.model.record import Record
from agentgit.recall.foreign_records import foreign_behind, foreign_status
from agentgit.recall.record_details import (
    RecordDetails,
    Thread,
    details_of,
    records_of_commit,
)
from agentgit.service.before_query import index_of, open_index
from agentgit.service.caller import Caller
from agentgit.service.early_answers import Answer, ask_early
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.store.provenance import Publication
from agentgit.workspace.workspace import Workspace

__all__ = ["Publication", "RecordDetails", "find_record", "record_details", "record_status"]


def find_record(caller: Caller, prefix: str, answer_early: bool = False) -> Record:
    """The one record whose id starts with `prefix`.

    With `answer_early`, a recent record need not wait until a large store is indexed.
    """
    workspace = caller.open_workspace()

    def ask(index: Index) -> Record:
        foreign = _foreign_status(index, prefix)
        return foreign.record if foreign else find(index, prefix)

    return _ask(caller, workspace, prefix, answer_early, ask)


def record_status(caller: Caller, prefix: str) -> Status:
    """As `find_record`, with the record's status against the working files."""
    index = open_index(caller)
    if foreign := _foreign_status(index, prefix):
        return foreign
    with RevisionView(index) as view:
        (status,) = status_of(view, [find(index, prefix)])
    return status


def record_details(caller: Caller, name: str, answer_early: bool = False) -> list[RecordDetails]:
    """All that is known of the record that `name` starts the id of, or of a commit's records."""
    workspace = caller.open_workspace()
    if commit := workspace.repo.resolve(name):
        index = index_of(caller, workspace)
        found = details_of(index, records_of_commit(index, commit, name))
        return found + [_without_thread(each) for each in foreign_behind(workspace, commit)]

    def ask(index: Index) -> list[RecordDetails]:
        if foreign := _foreign_status(index, name):
            return [_without_thread(foreign)]
        return details_of(index, [find(index, name)])

    return _ask(caller, workspace, name, answer_early, ask)


def _foreign_status(index: Index, prefix: str) -> Status | None:
    """Ours come first, so that no stranger's id can make a prefix ambiguous."""
    if matching_prefix(index, prefix):
        return None
    return foreign_status(index.workspace, prefix)


def _without_thread(foreign: Status) -> RecordDetails:
    return RecordDetails(foreign, Thread([], is_cut_short=False), None, None, [])


def _ask(
    caller: Caller,
    workspace: Workspace,
    prefix: str,
    answer_early: bool,
    ask: Callable[[Index], Answer],
) -> Answer:
    # A shorter prefix might also name an older record.
    if answer_early and len(prefix) >= SHORT_ID:
        return ask_early(caller, workspace, ask, lambda _answer, _index: True)
    return ask(index_of(caller, workspace))

"""Code actions: confirm a reason, retire one, or record one for the selection."""

from lsprotocol import types

from agentgit.lsp.document import Document, Snapshot, is_on_a_whole_file
from agentgit.lsp.wording import kind_of, label
from agentgit.model.kinds import KINDS
from agentgit.model.record import Record
from agentgit.service.statuses import Status

CONFIRM = "agentgit.confirm"  # with a file's URI and a record's id
RETIRE = "agentgit.retire"  # the same
RECORD = "agentgit.record"  # with a file's URI, and the first and last line, counted from 1

_MOST_RECORDS = 5
_QUICK_FIX = types.CodeActionKind.QuickFix


def actions(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    snapshot = document.snapshot
    if not snapshot or not snapshot.annotations.is_writable:
        return []
    selected = _selected_lines(params.range)
    earlier = document.earlier_lines(snapshot, selected)
    positions = {line.position for line in earlier if line.position is not None}
    # An editor also asks at each move of the cursor, and shows a light bulb for any answer.
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    wants_all = not params.context.only and (is_asked or params.range.start != params.range.end)

    found = []
    for repeat in snapshot.annotations.repeats:
        if repeat.line - 1 in positions:
            found.append(_action("Retire", RETIRE, document, repeat.record, _QUICK_FIX))
    for status in _statuses_on(snapshot, positions)[:_MOST_RECORDS]:
        if _can_be_confirmed(status):
            found.append(_action("Confirm", CONFIRM, document, status.record, _QUICK_FIX))
        if status.is_outdated:
            found.append(_action("Retire", RETIRE, document, status.record, _QUICK_FIX))
        elif wants_all:
            found.append(_action("Retire", RETIRE, document, status.record, None))
    if wants_all:
        first, last = selected.start + 1, selected.stop
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        title = f"Record a reason for {lines}"
        command = types.Command(title, RECORD, arguments=[document.uri, first, last])
        found.append(types.CodeAction(title, command=command))
    return found


def _selected_lines(selection: types.Range) -> range:
    """A selection of whole lines ends at the start of the next."""
    start, end = selection.start, selection.end
    takes_last_line = end.character > 0 or end.line == start.line
    return range(start.line, end.line + takes_last_line)


def _statuses_on(snapshot: Snapshot, positions: set[int]) -> list[Status]:
    """First those that have a diagnostic there, whose code may be gone."""
    statuses = [
        status
        for status, numbers in snapshot.annotations.outdated
        if any(number - 1 in positions for number in numbers)
    ]
    for position in sorted(positions):
        statuses += [reason.status for reason in snapshot.reasons_on(position)]
    return list({status.record.id: status for status in statuses}.values())


def _can_be_confirmed(status: Status) -> bool:
    """Not if its code is gone, and not if it is stale only through another record."""
    freshness = status.freshness
    if not freshness or not status.is_outdated or status.record.kind not in KINDS:
        return False
    has_code = bool(freshness.places) or is_on_a_whole_file(status.record)
    return has_code and not freshness.root_cause


def _action(
    verb: str, command: str, document: Document, record: Record, kind: types.CodeActionKind | None
) -> types.CodeAction:
    title = f"{verb} {kind_of(record)} {record.short_id}: {label(record.summary, 60)}"
    call = types.Command(title, command, arguments=[document.uri, record.id])
    return types.CodeAction(title, kind, command=call)

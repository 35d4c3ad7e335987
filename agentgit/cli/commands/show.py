"""Show a record in full with its thread, or the records behind a commit."""

import sys

from agentgit.cli.details_wording import doubts_about, standing_facts
from agentgit.cli.output import Row, complain, emit, for_a_person, on_terminal, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_view import in_full, labelled
from agentgit.errors import AgentGitError
from agentgit.model.ids import short_id
from agentgit.model.record import DebriefRecord, Record
from agentgit.service.show import RecordDetails, find_record, record_details


def configure(parser: Parser) -> None:
    parser.add_argument("name", metavar="ID|COMMIT", help="any unique prefix of an id will do")
    parser.add_argument("--body", action="store_true", help="only a debrief's body, byte for byte")


def run(call: Call) -> None:
    if call.body:
        _print_body(find_record(call.caller, call.name, answer_early=not call.json))
        return
    found = record_details(call.caller, call.name, answer_early=not call.json)
    if call.json:
        emit(*(details.as_json() for details in found))
        return
    if not found:
        complain("note", f"no record is behind {call.name}; `git show` gives its message")
        return
    if for_a_person(call.caller):
        # Imported late: rich is slow to load, and piped output needs none of it.
        from agentgit.cli.screen.show import draw_details

        draw_details(call.caller, found)
        return
    rows: list[Row] = []
    for details in found:
        if rows:
            rows.append("")
        rows += _rows(details)
    show(call.caller, rows)


def _print_body(record: Record) -> None:
    if not isinstance(record, DebriefRecord):
        raise AgentGitError(f"{record.short_id} is a {record.kind} and has no body; drop --body")
    if on_terminal():  # there, bytes from a stranger could be commands
        say(*record.body.splitlines())
    else:
        sys.stdout.buffer.write(record.body.encode())


def _rows(details: RecordDetails) -> list[Row]:
    rows = in_full(details.record, details.status.freshness, standing_facts(details))
    if doubts := doubts_about(details):
        rows.append("")
        rows += [[(doubt, "red")] for doubt in doubts]
    return rows + _thread(details)


def _thread(details: RecordDetails) -> list[Row]:
    if not details.thread.entries:
        return []
    rows: list[Row] = ["", [("Thread, oldest first", "bold")]]
    for status, links in details.thread.entries:
        rows.append(labelled(status, "* " if status.record.id == details.record.id else "o "))
        for link in links:
            relation = link.relation.replace("_", " ")
            rows.append([(f"|   {relation} {short_id(link.record_id)}", "dim")])
    if details.thread.is_cut_short:
        rows.append("... and more: show a later record")
    return rows

"""Show a record in full with its thread, or the records behind a commit."""

import sys

from agentgit.cli.output import Row, emit, on_terminal, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_view import in_full, labelled
from agentgit.errors import AgentGitError
from agentgit.model.ids import short_id
from agentgit.model.record import DebriefRecord, Record
from agentgit.service.show import Publication, RecordDetails, find_record, record_details

_SIGNATURES = {"good": "verified", "none": "unsigned"}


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
    status = details.status
    facts = {}
    if details.task:
        facts["status"] = details.task.status.replace("_", " ")
    facts["superseded by"] = " ".join(map(short_id, status.superseded_by))
    facts["retired by"] = " ".join(map(short_id, status.retired_by))
    if not details.record.foreign:
        facts["published"] = _publisher(details.publication)
    rows = in_full(details.record, status.freshness, facts)
    if doubts := _doubts(details):
        rows.append("")
        rows += [[(doubt, "red")] for doubt in doubts]
    return rows + _thread(details)


def _publisher(publication: Publication | None) -> str:
    if not publication:
        return "not yet"
    signature = publication.signature
    proof = _SIGNATURES.get(signature, f"{signature} signature")
    return f"by {publication.publisher} in {publication.commit[:10]} ({proof})"


def _doubts(details: RecordDetails) -> list[str]:
    """Each reason not to rely on the record, as a sentence."""
    status = details.status
    doubts = [f"Conflict: {each}; to settle it, {each.remedy}" for each in status.conflicts]
    if details.record.foreign:
        doubts.append(f"It is not the team's, until `git agent accept {details.record.short_id}`")
    for successor in status.unmerged_successors:
        doubts.append(f"{short_id(successor)} would replace it, but is not merged here")
    if details.task and details.task.clash:
        doubts.append(f"Conflict: {details.task.clash_text()}")
    if status.awaits_merge:
        doubts.append("Its work is not merged here")
    elif status.is_outdated and not status.ended:
        doubts.append("The code has changed since, and the code outranks a record")
    for other in details.outranked_by:
        name = f"{other.record.kind} {other.record.short_id}"
        doubts.append(f"A record outranks this summary: {name} [{'; '.join(other.labels())}]")
    return doubts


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

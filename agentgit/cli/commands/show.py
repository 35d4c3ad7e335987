"""Show a record in full with its thread, or the records behind a commit."""

from __future__ import annotations

import sys

from agentgit.cli.early import ask_early
from agentgit.cli.output import Row, emit, on_terminal, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.render import in_full, labelled
from agentgit.errors import AgentGitError
from agentgit.index.queries import Filter, find, matching_prefix, select
from agentgit.model.ids import SHORT_ID
from agentgit.model.record import Json, Record
from agentgit.recall.record_details import Account, accounts


def configure(parser: Parser) -> None:
    parser.add_argument("name", metavar="ID|COMMIT", help="any unique prefix of an id will do")
    parser.add_argument("--body", action="store_true", help="only a debrief's body, byte for byte")


def run(call: Call) -> None:
    commit = None if call.body else call.workspace.repo.resolve(call.name)
    if commit:
        _show(call, _behind(call, commit))
        return

    def ask() -> Record:
        return find(call.index, call.name)

    # A shorter prefix might also name an older record.
    record = ask() if call.json or len(call.name) < SHORT_ID else ask_early(call, ask, bool)
    if call.body:
        _print_body(record)
    else:
        _show(call, [record])


def _behind(call: Call, commit: str) -> list[Record]:
    from agentgit.blame.commit_records import records_behind

    if matching_prefix(call.index, call.name):
        raise AgentGitError(f"{call.name} names a commit and a record; give more of the id")
    return select(call.index, Filter(ids=records_behind(call.index, [f"{commit}^!"])))


def _print_body(record: Record) -> None:
    if record.kind != "debrief":
        raise AgentGitError(f"{record.short_id} is a {record.kind} and has no body; drop --body")
    if on_terminal():  # there, bytes from a stranger could be commands
        say(*record.field_text("body").splitlines())
    else:
        sys.stdout.buffer.write(record.field_text("body").encode())


def _show(call: Call, records: list[Record]) -> None:
    told = accounts(call.index, records)
    if call.json:
        emit(*(account.as_json() for account in told))
    else:
        show(call.caller, [row for account in told for row in ("", *_rows(account))][1:])


def _rows(account: Account) -> list[Row]:
    standing = account.standing
    facts = {"status": account.task.status.replace("_", " ")} if account.task else {}
    for how, ids in (("superseded", standing.superseded_by), ("retired", standing.retired_by)):
        facts[f"{how} by"] = " ".join(key[:10] for key in ids)
    facts["published"] = _publisher(account.published)
    rows = in_full(account.record, account.freshness, facts)
    if notes := _notes(account):
        rows += ["", *([(note, "red")] for note in notes)]
    return rows + _thread(account)


def _publisher(published: Json | None) -> str:
    if not published:
        return "not yet"
    signature = published["signature"]
    proof = {"good": "verified", "none": "unsigned"}.get(signature, f"{signature} signature")
    return f"by {published['publisher']} in {published['commit'][:10]} ({proof})"


def _notes(account: Account) -> list[str]:
    standing = account.standing
    notes = [f"Conflict: {each}; to settle it, {each.remedy}" for each in standing.conflicts]
    notes += [f"{key[:10]} would replace it, but is not merged here" for key in standing.pending]
    if account.task and account.task.clash:
        notes.append(f"Conflict: {account.task.clash_text()}")
    if not standing.merged:
        notes.append("Its work is not merged here")
    elif standing.outdated and not standing.ended:
        notes.append("The code has changed since, and the code outranks a record")
    for other in account.outranked_by:
        record, labels = other.record, "; ".join(other.labels())
        notes.append(f"A record outranks this summary: {record.kind} {record.short_id} [{labels}]")
    return notes


def _thread(account: Account) -> list[Row]:
    rows: list[Row] = ["", [("Thread, oldest first", "bold")]] if account.thread else []
    for standing, links in account.thread:
        rows.append(labelled(standing, "* " if standing.record.id == account.record.id else "o "))
        rows += [[(f"|   {how.replace('_', ' ')} {key[:10]}", "dim")] for how, key in links]
    return rows + (["... and more: show a later record"] if account.thread_is_cut_short else [])

"""Write down a plan, finding, question, assumption, decision, dead end, risk or outcome.

  git agent journal finding 'The gateway sheds load at noon' --at pay.py:13-19
  echo '{"kind": "risk", "summary": "No test covers refunds"}' | git agent journal -

An assumption needs --polarity. A decision needs --chosen, --rationale, --reversible and
--detail. A dead_end needs --approach, --failure-mode and --detail. An outcome needs
--passed or --failed. In JSON, each flag is a key of the same name (failure_mode, tags).
A JSON list, or JSON Lines, writes several entries: all are stored, or none.

Without --at, an agent's decision, finding, assumption or risk is anchored on the lines
that it has just changed. --no-at, or "at": [], anchors it nowhere.
"""

import sys

from agentgit.cli.inputs import read_objects
from agentgit.cli.output import complain, emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.model.kinds import KINDS, LINKS, Field, example
from agentgit.model.record import Json
from agentgit.service.journal import journal
from agentgit.system.stdin import has_piped_input

WRITES = True
_COMMON_FIELDS = ("kind", "summary", "detail", "at", "tags", "task", *LINKS)
# An agent's shell may hold stdin open and never write, and a forgotten summary must not hang.
_STDIN_PATIENCE_S = 2


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("kind", nargs="?", metavar="KIND", help=f"{', '.join(KINDS)}; or - for JSON on stdin")
    add("summary", nargs="?", metavar="SUMMARY", help="one line")
    add("--detail", metavar="TEXT", help="the longer story")
    meaning = "the code that it is about; PATH::NAME names a function or class"
    add("--at", action="append", metavar="PATH[:A[-B]]", help=meaning)
    add("--no-at", action="store_true", help="anchor it nowhere")
    add("--tag", action="append", dest="tags", metavar="TAG", help="a label; may be repeated")
    add("--stdin", action="store_true", help="read JSON from stdin; flags override it")
    for kind, fields in KINDS.items():
        for field in fields:
            _add_field(parser, kind, field)
    for flag, name in (("--failed", "passed"), ("--irreversible", "reversible")):
        add(flag, f"--no-{name}", dest=name, action="store_const", const="no", help=f"--{name} no")
    for name in LINKS:
        meaning = f"an earlier record that this one {name.replace('_', ' ')}"
        add(f"--{name.replace('_', '-')}", action="append", metavar="ID", help=meaning)
    add("--task", metavar="ID", help="the task that it belongs to")


def _add_field(parser: Parser, kind: str, field: Field) -> None:
    meaning = f"{kind}: {field.meaning}"
    if field.boolean:
        parser.add_argument(field.flag, nargs="?", const="yes", metavar="yes|no", help=meaning)
    else:
        parser.add_argument(field.flag, metavar="|".join(field.choices) or "TEXT", help=meaning)


def run(call: Call) -> None:
    flags = _entry_from_flags(call)
    entries = _entries_from_stdin() if _reads_stdin(call) else [{}]
    written = journal(call.caller, [entry | flags for entry in entries], call.dry_run)
    for record, receipt in zip(written.records, written.receipts(), strict=True):
        if call.json and call.dry_run:
            emit(receipt | {"dry_run": True, "record": record.fields})
        elif call.json:
            emit(receipt)
        elif call.dry_run:
            emit(record.fields)
        else:
            say(f"Recorded {record.kind} {record.short_id}: {record.summary}")
    sys.stdout.flush()
    places = next(filter(None, written.chosen_places), None)
    if places and not call.json:
        complain("note", f"anchored on what you just changed, at {' '.join(places)}")
    if written.plan_warning:
        sys.stderr.write(f"agentgit: warning: {written.plan_warning}\n")


def _reads_stdin(call: Call) -> bool:
    if call.stdin or "-" in (call.kind, call.summary):
        return True
    return call.summary is None and has_piped_input(_STDIN_PATIENCE_S)


def _entry_from_flags(call: Call) -> Json:
    names = list(_COMMON_FIELDS)
    for fields in KINDS.values():
        names += [field.name for field in fields]
    given = {name: getattr(call, name) for name in names}
    if call.no_at:
        if call.at:
            raise AgentGitError("--at and --no-at contradict each other; give one")
        given["at"] = []
    return {name: value for name, value in given.items() if value not in (None, "-")}


def _entries_from_stdin() -> list[Json]:
    remedy = f'send {{"kind": "finding", "summary": "..."}}, or run: {example("finding")}'
    return [_with_regular_keys(given) for given in read_objects("-", remedy)]


def _with_regular_keys(given: Json) -> Json:
    entry = {key.strip().lower().replace("-", "_"): value for key, value in given.items()}
    if len(entry) < len(given):
        raise AgentGitError("stdin spells one key in two ways; give each key once")
    return {"tags" if key == "tag" else key: value for key, value in entry.items()}

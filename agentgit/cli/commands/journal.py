"""Write down a plan, finding, question, assumption, decision, dead end, risk or outcome.

  git agent journal finding 'The gateway sheds load at noon' --at pay.py:13-19
  echo '{"kind": "risk", "summary": "No test covers refunds"}' | git agent journal -

An assumption needs --polarity. A decision needs --chosen, --rationale, --reversible and
--detail. A dead_end needs --approach, --failure-mode and --detail. An outcome needs
--passed or --failed. In JSON, each flag is a key of the same name (failure_mode, tags).
"""

from __future__ import annotations

import sys

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.model.kinds import KINDS, LINKS, example
from agentgit.model.record import Json
from agentgit.writing.journal import write_journal

WRITES = True
_COMMON = ("kind", "summary", "detail", "at", "tags", "task", *LINKS)
_FIELDS = [(kind, field) for kind, fields in KINDS.items() for field in fields]


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("kind", nargs="?", metavar="KIND", help=f"{', '.join(KINDS)}; or - for JSON on stdin")
    add("summary", nargs="?", metavar="SUMMARY", help="one line")
    add("--detail", metavar="TEXT", help="the longer story")
    add("--at", action="append", metavar="PATH[:A[-B]]", help="the code that it is about")
    add("--tag", action="append", dest="tags", metavar="TAG", help="a label; may be repeated")
    add("--stdin", action="store_true", help="read JSON from stdin; flags override it")
    for kind, field in _FIELDS:
        meaning = f"{kind}: {field.meaning}"
        if field.boolean:
            add(field.flag, nargs="?", const="yes", metavar="yes|no", help=meaning)
        else:
            add(field.flag, metavar="|".join(field.choices) or "TEXT", help=meaning)
    for flag, name in (("--failed", "passed"), ("--irreversible", "reversible")):
        add(flag, f"--no-{name}", dest=name, action="store_const", const="no", help=f"--{name} no")
    for name in LINKS:
        meaning = f"an earlier record that this one {name.replace('_', ' ')}"
        add(f"--{name.replace('_', '-')}", action="append", metavar="ID", help=meaning)
    add("--task", metavar="ID", help="the task that it belongs to")


def run(call: Call) -> None:
    given = {name: getattr(call, name) for name in (*_COMMON, *(f.name for _, f in _FIELDS))}
    entry = {name: value for name, value in given.items() if value not in (None, "-")}
    piped = call.summary is None and sys.stdin and not sys.stdin.isatty()
    if call.stdin or "-" in (call.kind, call.summary) or (piped and _is_coming()):
        entry = _from_stdin() | entry
    if entry.get("final"):
        call.settle_edits()
    record = write_journal(call.workspace, entry, call.dry_run)
    if call.json:
        preview = {"dry_run": True, "record": record.fields} if call.dry_run else {}
        emit({"id": record.id} | preview)
    elif call.dry_run:
        emit(record.fields)
    else:
        say(f"Recorded {record.kind} {record.short_id}: {record.summary}")


def _is_coming() -> bool:
    """An agent's shell may hold stdin open and never write; a forgotten summary must not hang."""
    import select

    ready, _, _ = select.select([sys.stdin], [], [], 2)
    return bool(ready and sys.stdin.buffer.peek(1))  # type: ignore[union-attr]


def _from_stdin() -> Json:
    from agentgit.cli.inputs import read_object

    remedy = f'send {{"kind": "finding", "summary": "..."}}, or run: {example("finding")}'
    entry = read_object("-", remedy)
    regular = {key.strip().lower().replace("-", "_"): value for key, value in entry.items()}
    if len(regular) < len(entry):
        raise AgentGitError("stdin spells one key in two ways; give each key once")
    return {"tags" if key == "tag" else key: value for key, value in regular.items()}

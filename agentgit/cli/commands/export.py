"""Write records out, for another repository or another tool.

  jsonl          every record, oldest first; it imports again with the same ids
  agent-memory   the debriefs, byte for byte, under DIR/debriefs/; needs -o DIR
  agent-trace    which session wrote each line that REV still has, as JSON Lines

Forgotten and held records are left out.
"""

from collections.abc import Iterable

from agentgit.cli.filters import add_filters, read_query
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.service.exporting import (
    export_debriefs,
    export_records,
    export_traces,
    write_json_lines,
)

WRITES = True
TAKES_PATHS = True
_NOUNS = {"jsonl": "record", "agent-memory": "debrief", "agent-trace": "trace"}
_FILTERS = ("kind", "agent", "session", "author", "tag", "since", "until")


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [FORMAT] [-o PATH] [-- PATH...]"
    parser.add_argument(
        "format", nargs="?", default="jsonl", choices=list(_NOUNS), help="by default, jsonl"
    )
    parser.add_argument("-o", "--output", metavar="PATH", help="by default, standard output")
    parser.add_argument("--rev", metavar="REV", help="for agent-trace; by default, HEAD")
    parser.add_argument("--held", action="store_true", help="held records too")
    add_filters(parser)


def run(call: Call) -> None:
    output = None if call.output == "-" else call.output
    _check_flags(call, output)
    if call.format == "agent-memory":
        count = export_debriefs(call.caller, read_query(call), call.output, call.held, call.dry_run)
    elif call.dry_run:
        count = sum(1 for _ in _lines(call))
    elif output:
        count = write_json_lines(_lines(call), output)
    else:
        for line in _lines(call):
            emit(line)
        return
    if call.json:
        status = "dry-run" if call.dry_run else "written"
        emit({"format": call.format, "output": output, "count": count, "status": status})
    else:
        verb = "Would export" if call.dry_run else "Exported"
        say(f"{verb} {plural(count, _NOUNS[call.format])} to {output or 'standard output'}")


def _check_flags(call: Call, output: str | None) -> None:
    if call.format == "agent-memory" and not output:
        raise AgentGitError("an agent-memory export is a folder; name one with -o DIR")
    if call.format == "agent-trace":
        for name in _FILTERS:
            if getattr(call, name):
                raise AgentGitError(
                    f"--{name} does not apply to agent-trace; choose paths after --"
                )
    elif call.rev:
        raise AgentGitError(f"--rev does not apply to {call.format}; leave it out")


def _lines(call: Call) -> Iterable[Json]:
    if call.format == "jsonl":
        return export_records(call.caller, read_query(call), call.held, call.dry_run)
    return export_traces(call.caller, call.rev or "HEAD", call.paths or (), call.held, call.dry_run)

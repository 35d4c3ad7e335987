"""Write records out, for another repository or another tool.

  jsonl          every record, oldest first; it imports again with the same ids
  agent-memory   the debriefs, byte for byte, under DIR/debriefs/; needs -o DIR
  agent-trace    which session wrote each line that REV still has, as JSON Lines

Forgotten and held records are left out.
"""

from __future__ import annotations

from agentgit.cli.inputs import add_filters, read_filter
from agentgit.cli.output import emit, plural, say, show_progress
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agentgit.index.index import Index
    from agentgit.model.record import Json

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
    from agentgit.formats.exporting import json_lines, write_folder, write_lines
    from agentgit.formats.outgoing import outgoing

    output = None if call.output == "-" else call.output
    if call.format == "agent-memory" and not output:
        raise AgentGitError("an agent-memory export is a folder; name one with -o DIR")
    if call.rev and call.format != "agent-trace":
        raise AgentGitError(f"--rev does not apply to {call.format}; leave it out")
    index = outgoing(call.index, call.held)
    wanted = read_filter(call, call.paths or [])
    wanted.bookkeeping = True
    if call.format == "agent-memory":
        count = write_folder(index, wanted, call.output, call.dry_run)
    else:
        lines = _traces(call, index) if call.format == "agent-trace" else json_lines(index, wanted)
        if call.dry_run:
            count = sum(1 for _ in lines)
        elif output:
            count = write_lines(lines, output)
        else:
            for line in lines:
                emit(line)
            return
    if call.json:
        status = "dry-run" if call.dry_run else "written"
        emit({"format": call.format, "output": output, "count": count, "status": status})
    else:
        verb = "Would export" if call.dry_run else "Exported"
        say(f"{verb} {plural(count, _NOUNS[call.format])} to {output or 'standard output'}")


def _traces(call: Call, index: Index) -> Iterable[Json]:
    from agentgit.formats.trace_export import traces
    from agentgit.tracking.revision import Revision
    from agentgit.tracking.tracer import Tracer

    if given := [name for name in _FILTERS if getattr(call, name)]:
        raise AgentGitError(f"--{given[0]} does not apply to agent-trace; choose paths after --")
    repo = call.workspace.repo
    tracer = Tracer(index, Revision(repo.commit(call.rev or "HEAD")))
    paths = [repo.relative(path) for path in call.paths or []]
    return traces(tracer, paths, lambda done, total: show_progress(done, total, "Reading files"))

"""List records, newest first.

With A..B, list the records behind those commits. They are found by content, so a squash
or a rebase loses none, and each session's dead ends and unanchored records come too.
"""

from itertools import islice

from agentgit.cli.filters import add_filters, read_query
from agentgit.cli.output import emit, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.cli.record_line import one_line
from agentgit.service.log import list_records

TAKES_PATHS = True
_ROWS_PER_WRITE = 1000


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [A..B] [-- PATH...]"
    parser.add_argument("targets", nargs="*", metavar="A..B", help="commits, then files or folders")
    parser.add_argument("-n", "--max-count", type=count, metavar="N", help="at most this many")
    parser.add_argument("--open", action="store_true", help="unanswered questions, standing risks")
    parser.add_argument("--task", metavar="TASK", help="only this task, its edits and its journal")
    add_filters(parser)


def run(call: Call) -> None:
    query = read_query(call)._replace(task=call.task)
    if call.paths is None:
        query = query._replace(revisions_or_paths=call.targets)
    else:
        query = query._replace(revisions=call.targets)
    records = list_records(call.caller, query, call.max_count, call.open, answer_early=True)
    if not call.json:
        show(call.caller, map(one_line, records))
        return
    rows = (record.as_json() for record in records)
    while batch := list(islice(rows, _ROWS_PER_WRITE)):
        emit(*batch)

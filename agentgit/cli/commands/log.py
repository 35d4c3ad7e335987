"""List records, newest first.

With A..B, list the records behind those commits. They are found by content, so a squash
or a rebase loses none, and each session's dead ends and unanchored records come too.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import chain, islice

from agentgit.cli.early import ask_early
from agentgit.cli.inputs import add_filters, read_filter
from agentgit.cli.output import emit, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.cli.render import one_line
from agentgit.index.queries import select_in_pages
from agentgit.model.record import Record

TAKES_PATHS = True
_MOST_EARLY = 2000


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [A..B] [-- PATH...]"
    parser.add_argument("targets", nargs="*", metavar="A..B", help="commits, then files or folders")
    parser.add_argument("-n", "--max-count", type=count, metavar="N", help="at most this many")
    parser.add_argument("--open", action="store_true", help="unanswered questions, standing risks")
    add_filters(parser)


def run(call: Call) -> None:
    repo = call.workspace.repo
    revisions, paths = call.targets, call.paths or []
    if call.paths is None:  # as in git, `--` may be left out before a path that exists
        paths = [name for name in revisions if os.path.lexists(name) and not repo.resolve(name)]
        revisions = [name for name in revisions if name not in paths]

    def ask() -> Iterable[Record]:
        wanted = read_filter(call, paths, revisions)
        if not call.open:
            return chain.from_iterable(select_in_pages(call.index, wanted, call.max_count))
        from agentgit.recall.record_details import open_records

        return open_records(call.index, wanted, call.max_count)

    records: Iterable[Record]
    if call.max_count and call.max_count <= _MOST_EARLY and not (revisions or paths):
        records = ask_early(call, lambda: list(ask()), lambda found: _are_the_newest(call, found))
    else:
        records = ask()
    if call.json:
        rows = (record.as_json() for record in records)
        while some := list(islice(rows, 1000)):
            emit(*some)
    else:
        show(call.caller, map(one_line, records))


def _are_the_newest(call: Call, found: list[Record]) -> bool:
    """Whether the older records, which were not read, would all come after these."""
    times = [record.time for record in found]
    return len(found) == call.max_count and min(times) >= call.index.since

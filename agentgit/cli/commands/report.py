"""Write a static site that shows the records beside the code.

It has highlighted source with reasons in the margin, each session's timeline, the
decision graph, search, and charts. Open DIR/index.html: it needs no server or network.
It shows what is committed, and leaves held records out.
"""

from __future__ import annotations

import os

from agentgit.cli.output import emit, plural, say, show_progress
from agentgit.cli.parser import Call, Parser, count

WRITES = True
_MOST_RECORDS = 20_000


def configure(parser: Parser) -> None:
    parser.add_argument("places", nargs="*", metavar="PATH", help="only these files or folders")
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="new, empty, or an earlier report"
    )
    parser.add_argument("--rev", metavar="REV", help="the commit to show; by default, HEAD")
    parser.add_argument(
        "--max-records",
        type=count,
        default=_MOST_RECORDS,
        metavar="N",
        help=f"the newest N, and all on a file; by default {_MOST_RECORDS}, and 0 for no limit",
    )
    parser.add_argument("--held", action="store_true", help="held records too")


def run(call: Call) -> None:
    from agentgit.formats.outgoing import outgoing
    from agentgit.formats.report_data import gather
    from agentgit.report.site import check_folder, write_site
    from agentgit.tracking.revision import Revision
    from agentgit.tracking.tracer import Tracer

    repo, folder = call.workspace.repo, call.output or "."
    check_folder(folder)
    revision = Revision(repo.commit(call.rev) if call.rev else repo.resolve("HEAD"))
    report = gather(
        Tracer(outgoing(call.index, call.held), revision),
        [repo.relative(path) for path in call.places],
        call.max_records or None,
        lambda done, total: show_progress(done, total, "Reading files"),
    )
    pages, start = write_site(report, folder, call.dry_run), os.path.join(folder, "index.html")
    if report.left_out:
        call.workspace.warn(
            f"{plural(report.left_out, 'older record')} did not fit; raise --max-records"
        )
    if call.json:
        counts = {"pages": pages, "records": len(report.records), "left_out": report.left_out}
        emit({"index": start, **counts, "status": "dry-run" if call.dry_run else "written"})
    else:
        size = f"{plural(pages, 'page')} with {plural(len(report.records), 'record')}"
        say(f"Would write {size} to {folder}" if call.dry_run else f"Wrote {size}; open {start}")

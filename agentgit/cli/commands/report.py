"""Write a static site that shows the records beside the code.

It has highlighted source with reasons in the margin, each session's timeline, the
decision graph, search, and charts. Open DIR/index.html: it needs no server or network.
It shows what is committed, and leaves held records out.
"""

import os

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser, count
from agentgit.report.site import check_folder, write_site
from agentgit.service.report import make_report

WRITES = True
_MAX_RECORDS = 20_000


def configure(parser: Parser) -> None:
    parser.add_argument("locations", nargs="*", metavar="PATH", help="only these files or folders")
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="new, empty, or an earlier report"
    )
    parser.add_argument("--rev", metavar="REV", help="the commit to show; by default, HEAD")
    parser.add_argument(
        "--max-records",
        type=count,
        default=_MAX_RECORDS,
        metavar="N",
        help=f"the newest N, and all on a file; by default {_MAX_RECORDS}, and 0 for no limit",
    )
    parser.add_argument("--held", action="store_true", help="held records too")


def run(call: Call) -> None:
    folder = call.output or "."
    check_folder(folder)  # before the slow part
    report = make_report(
        call.caller,
        paths=call.locations,
        revision=call.rev,
        max_records=call.max_records or None,
        with_held=call.held,
        dry_run=call.dry_run,
    )
    pages = write_site(report, folder, call.dry_run)
    if report.left_out:
        left_out = plural(report.left_out, "older record")
        call.caller.warn(f"{left_out} did not fit; raise --max-records")
    first_page = os.path.join(folder, "index.html")
    size = f"{plural(pages, 'page')} with {plural(len(report.records), 'record')}"
    if call.json:
        counts = {"pages": pages, "records": len(report.records), "left_out": report.left_out}
        emit({"index": first_page, **counts, "status": "dry-run" if call.dry_run else "written"})
    elif call.dry_run:
        say(f"Would write {size} to {folder}")
    else:
        say(f"Wrote {size}; open {first_page}")

"""Print a Markdown document built from the records, each statement citing its own."""

from __future__ import annotations

from agentgit.cli.output import emit, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.planning.document_records import DEFAULT_MOST
from agentgit.planning.documents import DOCUMENTS, render


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("document", choices=list(DOCUMENTS), help="which one")
    add("--task", metavar="ID", help="only this task's records, and those linked to them")
    add("--as-of", metavar="REV", help="as things stood when this commit was made")
    meaning = f"the newest so many of each kind; by default, {DEFAULT_MOST}"
    add("-n", "--max-count", type=count, default=DEFAULT_MOST, metavar="N", help=meaning)


def run(call: Call) -> None:
    document = render(call.index, call.document, call.task, call.as_of, call.max_count)
    if call.json:
        emit({"document": call.document} | document._asdict())
    else:
        show(call.caller, document.text.split("\n")[:-1])

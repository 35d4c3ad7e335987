"""Print a Markdown document built from the records, each statement citing its own."""

from agentgit.cli.output import emit, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.service.documents import DEFAULT_LIMIT, DOCUMENT_NAMES, render


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("document", choices=DOCUMENT_NAMES, help="which one")
    add("--task", metavar="ID", help="only this task's records, and those linked to them")
    add("--as-of", metavar="REV", help="as things stood when this commit was made")
    meaning = f"the newest so many of each kind; by default, {DEFAULT_LIMIT}"
    add("-n", "--max-count", type=count, default=DEFAULT_LIMIT, metavar="N", help=meaning)


def run(call: Call) -> None:
    document = render(call.caller, call.document, call.task, call.as_of, call.max_count)
    if call.json:
        emit(document.as_json())
    else:
        show(call.caller, document.text.split("\n")[:-1])

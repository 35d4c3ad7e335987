"""Print a Markdown document built from the records, each statement citing its own.

prd, tdd, prompt and the project's templates in .agentgit/templates/ are about the node
NAME of the planning graph. decisions, design, requirements and handoff take no NAME.
"""

from agentgit.cli.output import emit, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.service.documents import DEFAULT_LIMIT, DOCUMENT_NAMES, render, template_source

COMPLETIONS = {"document": ("prd", "tdd", "prompt", *DOCUMENT_NAMES)}


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("document", metavar="DOCUMENT", help="which one")
    add("node", nargs="?", metavar="NAME", help="the node's name, ticket or id")
    add("--task", metavar="ID", help="only this task's records, and those linked to them")
    add("--as-of", metavar="REV", help="as of this commit; with a NAME, as of this day")
    meaning = f"at most so many of each kind, or in each section; by default, {DEFAULT_LIMIT}"
    add("-n", "--max-count", type=count, default=DEFAULT_LIMIT, metavar="N", help=meaning)
    add("--template", action="store_true", help="print the document's template, to copy and change")


def run(call: Call) -> None:
    if call.template:
        text = template_source(call.caller, call.document)
        as_json = {"document": call.document, "template": text}
    else:
        document = render(
            call.caller, call.document, call.task, call.as_of, call.max_count, call.node
        )
        text, as_json = document.text, document.as_json()
    if call.json:
        emit(as_json)
    else:
        show(call.caller, text.replace("\r\n", "\n").removesuffix("\n").split("\n"))

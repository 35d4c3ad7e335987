"""Write the reasoning behind a pull request, as Markdown.

It gives the decisions, dead ends, risks, assumptions and open questions behind A..B, and
the earlier reasons that the change makes stale. Held records are left out.
"""

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser, count
from agentgit.errors import AgentGitError
from agentgit.report.digest_markdown import digest_markdown
from agentgit.service.digest import digest

_FITS_A_COMMENT = 60_000  # GitHub takes 65,536 characters
_SHORTEST = 1000


def configure(parser: Parser) -> None:
    parser.add_argument("range", metavar="A..B", help="commits; one alone is its own change")
    parser.add_argument(
        "--max-length",
        type=count,
        default=_FITS_A_COMMENT,
        metavar="N",
        help=f"in characters; by default {_FITS_A_COMMENT}, and 0 for no limit",
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 if a reason goes stale")
    parser.add_argument("--held", action="store_true", help="held records too")


def run(call: Call) -> int:
    if 0 < call.max_length < _SHORTEST:
        raise AgentGitError(f"--max-length leaves no room; give {_SHORTEST} or more, or 0")
    found = digest(call.caller, call.range, with_held=call.held)
    if call.json:
        emit(found.as_json())
    else:
        say(*digest_markdown(found, call.max_length).splitlines())
    return 1 if call.strict and found.stale else 0

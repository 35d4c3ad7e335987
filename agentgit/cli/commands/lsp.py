"""Show reasons in an editor: a language server, on stdin and stdout.

The editor starts it. It needs the extra agentgit[lsp], and finds each open file's
repository by itself.
"""

from agentgit.cli.parser import Call, Parser
from agentgit.service.editor import require_lsp_extra


def configure(parser: Parser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default; some editors pass it")


def run(call: Call) -> int:
    require_lsp_extra()
    call.caller.close()  # each file has a caller of its own
    # Imported late: pygls is an optional extra.
    from agentgit.lsp.server import serve

    return serve()

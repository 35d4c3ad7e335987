"""Learn dead ends, reasons and decisions from this repository's history.

Reverts become dead ends, commit bodies become reasons in `why` and `search`, decision
files become decisions, and trailers that name an agent show in `blame`. It reads the
team's trunk and the commits made in this clone, offline, and publishes nothing.
It runs by itself after `init` and a pull, and before a question.
"""

from agentgit.cli.learnt_view import say_learnt
from agentgit.cli.output import emit
from agentgit.cli.parser import Call, Parser
from agentgit.service.learning import learn_from_history


def configure(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="read every commit again")


def run(call: Call) -> None:
    learnt = learn_from_history(call.caller, call.all)
    if call.json:
        emit(learnt.as_json())
    else:
        say_learnt(learnt)

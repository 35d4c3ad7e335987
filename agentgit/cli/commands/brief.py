"""Say what an agent should know before it starts.

It gives the dead ends, standing decisions, open questions and risks for those files,
and the last handoff, and never exceeds the budget. With no file, those about what this
branch has changed come first. A task adds its detail, requirements, assumptions and findings.
"""

from agentgit.cli.output import emit, for_a_person, say
from agentgit.cli.parser import Call, Parser, count
from agentgit.service.brief import DEFAULT_BUDGET, make_brief

TAKES_PATHS = True


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="PATH", help="files or folders; by default, all")
    add("--task", default="", metavar="TEXT", help="a task's id or ticket, or the work in words")
    meaning = f"the most tokens to print; by default, {DEFAULT_BUDGET}"
    add("--budget", type=count, default=DEFAULT_BUDGET, metavar="TOKENS", help=meaning)


def run(call: Call) -> None:
    paths = [*call.targets, *(call.paths or ())]
    brief = make_brief(call.caller, paths, call.task, call.budget, answer_early=not call.json)
    if call.json:
        emit(brief.as_json())
    elif for_a_person(call.caller):
        # Imported late: rich is slow to load, and piped output needs none of it.
        from agentgit.cli.screen.brief import draw_brief

        draw_brief(call.caller, brief)
    else:
        say(*brief.text.split("\n"))

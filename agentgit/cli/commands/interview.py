"""Turn an idea into a feature and its plan, by answering questions.

At a terminal it is a dialogue. An agent uses --json, and turns answers into nodes.
Nothing enters the graph until `commit`. ID is an interview's id, or its feature's name.
"""

import sys

from agentgit.cli.inputs import read_object, text_or_stdin
from agentgit.cli.interview_dialogue import hold_dialogue
from agentgit.cli.interview_view import committed_lines, next_step_lines, status_lines
from agentgit.cli.output import emit, for_a_person, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.service import interview as service
from agentgit.service.interview import Turn

WRITES = True
_REPLY = 'send {"answers": {"QUESTION ID": "text"}, "nodes": [...], "edges": [...]}'
_ON_ONE_INTERVIEW = {
    "answer": "send answers, nodes and edges as JSON, and get the next questions",
    "resume": "go on in a dialogue",
    "status": "show the answers, the draft and the questions",
    "commit": "put the plan in the graph, from any phase",
    "abandon": "delete the draft",
}


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("start", help="begin with an idea").add_argument
    add("idea", metavar="TEXT", help="what to build, with its title first; - for stdin")
    add("--name", default="", metavar="NAME", help="the feature's name; by default, from its title")
    for action, meaning in _ON_ONE_INTERVIEW.items():
        add = actions.add_parser(action, help=meaning).add_argument
        add("interview", metavar="ID", help="its id, or its feature's name")
        if action == "answer":
            add("file", nargs="?", default="-", metavar="FILE", help="by default -, for stdin")
        elif action == "abandon":
            add("--reason", default="", metavar="TEXT", help="why, for the journal")
    actions.add_parser("list", help="list the open interviews of this clone")


def run(call: Call) -> None:
    caller = call.caller
    if call.action == "list":
        _list(call)
    elif call.action == "start":
        turn = service.start_interview(caller, text_or_stdin(call.idea), call.name, call.dry_run)
        if _is_with_a_person(call):
            hold_dialogue(caller, turn)
        else:
            _report(call, turn, next_step_lines(turn))
    elif call.action == "answer":
        reply = read_object(call.file, _REPLY)
        turn = service.answer_interview(caller, call.interview, reply, dry_run=call.dry_run)
        _report(call, turn, next_step_lines(turn))
    elif call.action == "commit":
        turn = service.commit_interview(caller, call.interview, call.dry_run)
        _report(call, turn, committed_lines(turn, call.dry_run))
    elif call.action == "abandon":
        turn = service.abandon_interview(caller, call.interview, call.reason, call.dry_run)
        verb = "Would abandon" if call.dry_run else "Abandoned"
        _report(call, turn, [f"{verb} interview {turn.interview}: {turn.title}"])
    else:
        turn = service.interview_status(caller, call.interview)
        if call.action == "status" or call.json or call.dry_run:
            _report(call, turn, status_lines(turn))
        elif turn.state == "open":
            hold_dialogue(caller, turn)
        else:
            raise AgentGitError(f"interview {turn.interview} was {turn.state}; start another")


def _is_with_a_person(call: Call) -> bool:
    if call.json or call.dry_run or not (sys.stdin and sys.stdin.isatty()):
        return False
    return for_a_person(call.caller)


def _report(call: Call, turn: Turn, lines: list[str]) -> None:
    if call.json:
        emit(turn.as_json() | {"dry_run": call.dry_run})
    else:
        say(*lines)


def _list(call: Call) -> None:
    turns = service.open_interviews(call.caller)
    if call.json:
        emit(*(turn.as_json() for turn in turns))
    else:
        say(*(f"{each.interview} {each.phase:13} {each.feature}: {each.title}" for each in turns))

"""Holds an interview with a person, one question at a time. Each answer is saved at once."""

from agentgit.cli.interview_view import committed_lines, phase_line, plan_lines, question_text
from agentgit.cli.output import complain, say
from agentgit.cli.prompting import read_line
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.interview import Question, Turn, answer_interview, commit_interview

_HELP = "Enter skips a question. Also: /plan, /drop NAME, /done (wrap up now), /quit (go on later)."
_WAYS_OUT = ("/quit", "/q", "/exit")
_HOW_TO_LIST = "(One a line, as `title` or `title: more about it`. An empty line ends the list.)"


class _PausedError(Exception):
    """The person has left, or the input has ended."""


def hold_dialogue(caller: Caller, turn: Turn) -> None:
    say(f"Interview {turn.interview}: {turn.title}", _HELP)
    try:
        _Dialogue(caller, turn).run()
    except (_PausedError, KeyboardInterrupt):
        say("", f"Your answers are kept. Go on with `git agent interview resume {turn.interview}`.")


class _Dialogue:
    def __init__(self, caller: Caller, turn: Turn) -> None:
        self._caller = caller
        self._turn = turn
        self._waiting: list[Question] = []
        self._phases_shown = {"review"}
        self._has_explained_lists = False
        self._wraps_up = False

    def run(self) -> None:
        while not self._wraps_up and (question := self._next_question()):
            self._ask(question)
        while True:
            say("", "Review", *plan_lines(self._turn))
            line = self._read("Store this in the graph? [y/N] ")
            if line is None:
                continue
            if line.lower() not in ("y", "yes"):
                raise _PausedError
            say(*committed_lines(commit_interview(self._caller, self._turn.interview)))
            return

    def _next_question(self) -> Question | None:
        """A challenge comes at once. The rest are asked in the order in which they came up."""
        turn = self._turn
        challenges = [question for question in turn.questions if question.is_challenge]
        known = {question.id for question in [*self._waiting, *challenges]}
        self._waiting += [question for question in turn.questions if question.id not in known]
        self._waiting = [question for question in self._waiting if question.id in turn.open_ids]
        return next(iter(challenges + self._waiting), None)

    def _ask(self, question: Question) -> None:
        if question.required and self._turn.phase not in self._phases_shown:
            self._phases_shown.add(self._turn.phase)
            say("", phase_line(self._turn))
        say("", question_text(question))
        if question.node_type and not self._has_explained_lists:
            self._has_explained_lists = True
            say(_HOW_TO_LIST)
        lines: list[str] = []
        line: str | None = None
        try:
            while line := self._read("> "):
                lines.append(line)
                if not question.node_type:
                    break
        finally:  # what was typed before a /quit counts too
            if lines or line == "":
                self._send({"answers": {question.id: "\n".join(lines)}})

    def _read(self, prompt: str) -> str | None:
        """Return a line, or None if it was a command, which has then been carried out."""
        line = read_line(prompt)
        if line is None or line.lower() in _WAYS_OUT:
            raise _PausedError
        command, _, name = line.lower().partition(" ")
        if line.lower() in ("/help", "/?", "/drop"):
            say(_HELP)
        elif command == "/done":
            self._wraps_up = True
        elif command == "/plan":
            say(*plan_lines(self._turn))
        elif command == "/drop":
            self._send({"drop": [name]})
        else:
            return line
        return None

    def _send(self, reply: Json) -> None:
        try:
            self._turn = answer_interview(self._caller, self._turn.interview, reply, as_nodes=True)
        except AgentGitError as error:
            complain("error", str(error))
        while self._caller.warnings:
            complain("warning", self._caller.warnings.pop(0))

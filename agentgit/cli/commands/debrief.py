"""Store a session's handoff, byte for byte, and close the session.

The same debrief again changes nothing. Different content under the same project, day,
agent and session is exit 2, and replaces nothing.

--draft writes the handoff from the session's journal and commits, and asks about the
gaps: at a prompt on a terminal, or in --json. It stores it only once you agree, or
give --answers.
"""

import sys

from agentgit.cli.draft_questions import agreed_draft
from agentgit.cli.inputs import read_input
from agentgit.cli.output import emit, on_terminal, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.model.debrief import MAX_DEBRIEF_BYTES
from agentgit.model.ids import short_id
from agentgit.service.debrief import DebriefHeader, debrief

WRITES = True
_HEADER_FLAGS = {
    "project": "by default, the remote repository's name",
    "agent": "by default, the writer",
    "runtime": "by default, the client, or cli",
    "session": "by default, the current one",
    "started": "an ISO 8601 time with a zone; by default, the session's first record",
    "ended": "likewise; by default, now",
}


def configure(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="Markdown; - or nothing for stdin")
    for name, meaning in _HEADER_FLAGS.items():
        parser.add_argument(f"--{name}", help=meaning)
    meaning = "an earlier debrief that this one corrects"
    parser.add_argument("--supersedes", action="append", default=[], metavar="ID", help=meaning)
    parser.add_argument("--draft", action="store_true", help="draft it from the session's records")
    meaning = 'store the draft with these, as JSON: {"QUESTION ID": "answer"}; - for stdin'
    parser.add_argument("--answers", metavar="FILE", help=meaning)


def run(call: Call) -> None:
    if call.draft or call.answers:
        if text := agreed_draft(call):
            _store(call, text.encode())
    elif call.file is None and sys.stdin and sys.stdin.isatty():
        raise AgentGitError("no debrief was given; name a file, pipe the text in, or use --draft")
    else:
        _store(call, read_input(call.file or "-", MAX_DEBRIEF_BYTES))


def _store(call: Call, body: bytes) -> None:
    header = DebriefHeader(**{name: getattr(call, name) for name in _HEADER_FLAGS})
    stored = debrief(call.caller, body, header, call.supersedes, call.dry_run)
    if call.json and call.dry_run:
        emit(stored.as_json() | {"record": stored.data.decode()})
    elif call.json:
        emit(stored.as_json())
    elif not call.dry_run:
        say(f"Debrief {short_id(stored.id)} {stored.status}: {stored.path}")
    elif on_terminal():
        say(*stored.data.decode().splitlines())
    else:
        sys.stdout.buffer.write(stored.data)

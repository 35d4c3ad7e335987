"""Store a session's handoff, byte for byte, and close the session.

The same debrief again changes nothing. Different content under the same project, day,
agent and session is exit 2, and replaces nothing.

--draft writes the handoff from the session's journal and commits, and asks about the
gaps: at a prompt on a terminal, or in --json. It stores it only once you agree, or
give --answers.
"""

from __future__ import annotations

import sys

from agentgit.cli.inputs import read_input
from agentgit.cli.output import emit, on_terminal, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.model.debrief import MAX_DEBRIEF_BYTES
from agentgit.writing.debrief import write_debrief

WRITES = True
_FIELDS = {
    "project": "by default, the remote repository's name",
    "agent": "by default, the writer",
    "runtime": "by default, the client, or cli",
    "session": "by default, the current one",
    "started": "an ISO 8601 time with a zone; by default, the session's first record",
    "ended": "likewise; by default, now",
}


def configure(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="Markdown; - or nothing for stdin")
    for name, meaning in _FIELDS.items():
        parser.add_argument(f"--{name}", help=meaning)
    meaning = "an earlier debrief that this one corrects"
    parser.add_argument("--supersedes", action="append", default=[], metavar="ID", help=meaning)
    parser.add_argument("--draft", action="store_true", help="draft it from the session's records")
    meaning = 'store the draft with these, as JSON: {"QUESTION ID": "answer"}; - for stdin'
    parser.add_argument("--answers", metavar="FILE", help=meaning)


def run(call: Call) -> None:
    if call.draft or call.answers:
        from agentgit.cli.interview import agreed_draft

        if text := agreed_draft(call):
            _store(call, text.encode())
    elif call.file is None and sys.stdin and sys.stdin.isatty():
        raise AgentGitError("no debrief was given; name a file, pipe the text in, or use --draft")
    else:
        _store(call, read_input(call.file or "-", MAX_DEBRIEF_BYTES))


def _store(call: Call, body: bytes) -> None:
    given = {name: getattr(call, name) for name in _FIELDS}
    call.settle_edits()
    stored = write_debrief(call.workspace, body, given, call.supersedes, call.dry_run)
    if call.json:
        exact = {"record": stored.data.decode()} if call.dry_run else {}
        emit({"id": stored.id, "path": stored.path, "status": stored.status} | exact)
    elif not call.dry_run:
        say(f"Debrief {stored.id[:10]} {stored.status}: {stored.path}")
    elif on_terminal():
        say(*stored.data.decode().splitlines())
    else:
        sys.stdout.buffer.write(stored.data)

"""What fuzz.py feeds, one class for each parser. Input is only parsed: no command in it is run.

`run` returns if the input was read or properly refused, and raises on a fault. A target may write
in the current folder, which must be an empty one.
"""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from agentgit.agents.entry import ADAPTERS, adapter_for
from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.clients.catalog import CLIENTS
from agentgit.clients.jsonc import Document, canonical
from agentgit.errors import AgentGitError
from agentgit.formats import git_ai
from agentgit.formats.importing import READERS
from agentgit.formats.json_parsing import decode_text
from agentgit.model.anchor import Anchor, search_keys
from agentgit.model.debrief import Debrief
from agentgit.model.encoding import decode, encode
from agentgit.model.redact import Redactor
from agentgit.permissions.command_checker import CommandChecker
from agentgit.permissions.hook_protocol import parse_tool_call
from agentgit.permissions.state import State
from agentgit.shell.command_hints import Hints
from agentgit.workspace.workspace import Workspace

TIME = "2026-03-01T09:00:00Z"
JSON_WORDS = rb'null true [] {} "" -1 1e999 NaN \ud800 \u0000 \n ../ "a":'.split()


def git(*args: str) -> str:
    command = ["git", "-c", "user.name=Fuzz", "-c", "user.email=fuzz@example.com", *args]
    return subprocess.check_output(command, text=True).strip()


def as_json(*values: object) -> list[bytes]:
    return [json.dumps(value).encode() for value in values]


class Shell:
    seeds = (
        b"cd src && A=1 git commit -m 'a b' --no-verify >log 2>&1 | tee out",
        b"for f in a b; do sed -i s/a/b/ $f; done; (cd ..; rm -rf {x,y}/*)",
        b"bash <<'E'\nenv -S 'sudo -u me xargs -n1 git push -f'\nE\n",
        b"export X=$'a\\x41\\u00e9\\101'; sh -c \"echo ${X:-y} `id`\" <<< $(cat <f)",
        b"git -c alias.x=push -C a x; find . -exec mv {} b \\; ; curl -X POST localhost:80/a",
        b"f() { case $1 in a) timeout 5 uv run pytest;; esac; }; eval 'cp -t a b' ~/x {1..3}",
    )
    words = rb"$( ${ $' \x \U \0 << <<< >& |& && ;; .. -- -c ~ git config eval http://[".split()

    def __init__(self) -> None:
        git("init", "-q")
        state = State()
        state.profile = "local-changes"
        self._checker = CommandChecker(state.policy(), os.getcwd(), os.getcwd())

    def run(self, data: bytes) -> None:
        text = data.decode(errors="replace")
        hints = Hints(text)
        _ = hints.only_reads, hints.uses_history, hints.words
        with suppress(AgentGitError):
            self._checker.check_command(text.replace("\0", ""))  # as the hook gives it


class Jsonc:
    seeds = (
        b'// top\n{\n  "a": [1, /* two */ 2,], // tail\n  "b": {"c": "\\u00e9//"},\n}\n',
        b'{"hooks":{"x":[{"a":1}]},"a":null,"a":[ // none\n]}',
    )
    words = (*JSON_WORDS, b"//", b"/*", b"*/", b"\r\n", b"\r", b",")

    def run(self, data: bytes) -> None:
        text = data.decode(errors="replace")
        try:
            document = Document(text)
        except json.JSONDecodeError:
            return
        for value in (document.value, self._grown(document.value), self._shrunk(document.value)):
            edited = Document(document.with_value(value))
            assert canonical(edited.value) == canonical(value)

    def _grown(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._grown(each) for key, each in value.items()} | {"new": [1]}
        return [0, *map(self._grown, value), {"new": 1}] if isinstance(value, list) else value

    def _shrunk(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._shrunk(each) for key, each in list(value.items())[1:]}
        return list(map(self._shrunk, value[:-1])) if isinstance(value, list) else value


class Importers:
    """The first byte chooses the format. Of those kept in git, only git-ai's has its own syntax."""

    formats = ("jsonl", "tempyr", "agent-trace", "agent-memory", "git-ai")
    words = (*JSON_WORDS, b"\n---\n", b"\r\n", b"\xff\xfe", b"0001", b"9999", b"+23:59")

    def __init__(self) -> None:
        git("init", "-q")
        Path("pay.py").write_text("def charge(order):\n    return order.total\n")
        git("add", ".")
        git("commit", "-qm", "Start")
        self._workspace = Workspace(os.getcwd())
        entry = {"kind": "decision", "summary": "s", "time": TIME, "tags": ["t"], "chosen": "c"}
        entry |= {"links": {"answers": ["ab"]}, "anchors": [{"scheme": 1, "path": "pay.py"}]}
        tempyr = {"v": 1, "id": "j", "ts": TIME, "kind": "plan", "summary": "s", "agent": "a"}
        tempyr |= {"session_id": "s", "files": ["pay.py"], "final": True, "tags": ["t"]}
        talk = {"contributor": {"type": "ai"}, "ranges": [{"start_line": 1, "end_line": 2}]}
        trace = {"id": "t", "timestamp": TIME, "vcs": {"type": "git", "revision": "HEAD"}}
        trace["vcs"]["revision"] = git("rev-parse", "HEAD")
        trace["files"] = [{"path": "pay.py", "conversations": [talk | {"url": "https://a/b"}]}]
        debrief = Debrief("shop", "bot", "cli", "s1", TIME, TIME, b"# Done\n").encode()
        note = b'pay.py\n  s_1::t_1 1-2,5\n---\n{"schema_version": "authorship/3.0.0", '
        note += b'"sessions": {"s_1": {"agent_id": {"tool": "t", "id": "i", "model": "m"}}}}'
        contents = [*as_json(entry, tempyr, trace), debrief, note]
        self.seeds = [bytes([number]) + content for number, content in enumerate(contents)]

    def run(self, data: bytes) -> None:
        name = self.formats[sum(data[:1]) % len(self.formats)]
        Path("input.md").write_bytes(data[1:])
        with suppress(AgentGitError):
            if name == "git-ai":
                git_ai._parse_log(decode_text(data[1:]))
                return
            for item in READERS[name](self._workspace, ["input.md"]).items:
                with suppress(AgentGitError):
                    item.convert()


class Payloads:
    words = (*JSON_WORDS, b"*** Add File: ", b"*** Move to: ", b"Stop", b"SessionStart")

    def __init__(self) -> None:
        patch = "*** Begin Patch\n*** Update File: a\n@@\n-a\n+b\n*** End Patch"
        given = {"file_path": "a", "command": patch, "edits": [{"old_string": "a"}], "content": "b"}
        common = {"session_id": "s", "cwd": "/a", "workspace_roots": ["/a"], "tool_input": given}
        common |= {"tool_response": {"originalFile": "a"}, "llm_request": {"model": "m"}}
        self.seeds = [
            json.dumps(common | {"hook_event_name": event, "tool_name": tool}).encode()
            for client in CLIENTS.values()
            for event in client.events
            for tool in (client.tools if "tool" in event.lower() else [""])
        ]

    def run(self, data: bytes) -> None:
        for client in CLIENTS:
            with suppress(AgentGitError):
                parse_tool_call(client, data)
        try:
            payload = json.loads(data)
        except (ValueError, RecursionError):
            return
        for client in ADAPTERS if isinstance(payload, dict) else ():
            with suppress(AgentGitError):
                adapter = adapter_for(client, payload)
                adapter.session()
                adapter.event()


class Anchors:
    """The input is a source file in each kind of language, and then a stored anchor."""

    seeds = (
        b'class A:\n\tdef f(self):  # c\n\t\treturn """a\nb""" + \\\n (1,\n 2)\n\nx = 1\n',
        b"/* c */ const a = `b${c}`, r = /a\\//;\r\nif (a) {\r\n  f('x', r#\"y\"#,); // d\r\n}",
        b'{"scheme":1,"path":"a","start":1,"lines":"ab cd","keys":"ab","rival":0,"flow":"a"}',
    )
    words = (
        *JSON_WORDS,
        b'"""',
        b"/*",
        b"\\\n",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\x0c",
        b"\xc2\x85",
    )

    def run(self, data: bytes) -> None:
        lines = split_lines(data) or []
        for path in ("a.py", "a.ts", "a.rs", "a.yaml", "a.rb", "a.md", "a.sh"):
            anchorer = Anchorer(path, lines, Redactor())
            anchorer.whole_file()
            for span in (range(len(lines)), range(len(lines) // 2, len(lines))):
                if stored := anchorer.span(span):
                    filled = sum(bool(line.strip()) for line in lines[span.start :])
                    assert len(Anchor(stored).lines) == filled
        entry = encode({"v": 1, "kind": "plan", "summary": "s", "time": TIME, "anchors": ["?"]})
        with suppress(AgentGitError):
            for anchor in decode(entry.replace(b'"?"', data)).anchors:
                _ = anchor.start, anchor.padding, anchor.rival, anchor.flow, anchor.block
                search_keys(anchor.stored)


TARGETS = {kind.__name__.lower(): kind for kind in (Shell, Jsonc, Importers, Payloads, Anchors)}

"""A stand-in for a coding client."""

import itertools
import json
from pathlib import Path

from agentgit.agents import entry
from agentgit.clients.catalog import CLIENTS
from agentgit.clients.hook_failures import last_hook_failure
from agentgit.workspace.workspace import Workspace

_SHELL_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_SESSION_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
    "opencode": "OPENCODE_SESSION_ID",
}
_EDIT_FIELDS = {
    "copilot": ("path", "old_str", "new_str"),
    "opencode": ("filePath", "oldString", "newString"),
}
_USUAL_EDIT_FIELDS = ("file_path", "old_string", "new_string")
_SHELL_MARKS = {"gemini": {"GEMINI_CLI": "1"}, "cursor": {"CURSOR_AGENT": "1"}}


class Agent:
    """A session of a client, which sends its hooks what the real one does."""

    calls = itertools.count()

    def __init__(self, clone, client="claude", session="one"):
        self.clone = clone
        self.client = CLIENTS[client]
        self.session = session
        self.env = _SHELL_MARKS.get(client) or {_SHELL_VARIABLES[client]: session}
        self.edit_fields = _EDIT_FIELDS.get(client, _USUAL_EDIT_FIELDS)
        self.hook = client  # the client whose hooks it runs
        if client == "copilot":
            transcript = Path.home() / f".copilot/session-state/{session}/events.jsonl"
            transcript.parent.mkdir(parents=True, exist_ok=True)
            transcript.write_text('{"type":"session.start","data":{"selectedModel":"model-1"}}\n')
        if client == "cursor":  # or else its first tool's result would bring the brief
            self.send("start")

    def send(self, moment, may_fail=False, **fields):
        name = next(name for name, meant in self.client.events.items() if meant == moment)
        folder = str(self.clone.path)
        payload = {"session_id": self.session, "cwd": folder}
        if self.client.name == "cursor":
            payload = {"conversation_id": self.session, "workspace_roots": [folder]}
            payload["cursor_version"] = "3.0"
        if self.client.name == "copilot":
            payload["timestamp"] = "2026-01-01T00:00:00Z"
            if moment == "prompt":
                payload["transformedPrompt"] = fields["prompt"]
        elif self.client.name != "gemini":
            payload["model"] = "model-1"
        answer = entry.answer(self.hook, payload | {"hook_event_name": name} | fields)
        assert may_fail or not last_hook_failure(Workspace(folder))
        return answer

    def call(self, action, arguments):
        tool = next(tool for tool, does in self.client.tools.items() if does == action)
        call_id = {"tool_use_id": f"c{next(self.calls)}"}
        if self.client.name in ("gemini", "copilot"):
            call_id = {}
        return {"tool_name": tool, "tool_input": arguments} | call_id

    def edit(self, name, old, new, **fields):
        """Returns the answer that held the edit back, if one did."""
        file = self.clone.path / name
        arguments = dict(zip(self.edit_fields, (str(file), old, new), strict=True))
        if self.client.name == "codex":
            hunk = [f"-{line}\n" for line in old.splitlines()]
            hunk += [f"+{line}\n" for line in new.splitlines()]
            patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n{''.join(hunk)}*** End Patch\n"
            arguments = {"command": patch}
        call = self.call("edit", arguments) | fields
        if answer := self.send("before", **call):
            return answer
        self.clone.write(name, self.clone.read(name).replace(old, new, 1) if old else new)
        return self.send("after", **call)

    def read(self, name, **fields):
        return self.send("after", **self.call("read", {self.edit_fields[0]: name}), **fields)

    def shell(self, command, meanwhile=None):
        call = self.call("shell", {"command": command})
        if answer := self.send("before", **call):
            return answer
        # Without git's hooks, as in Gemini's shell, all credit must come from the client's.
        no_hooks = {"GIT_CONFIG_PARAMETERS": "'core.hooksPath=/dev/null'"}
        done = self.clone.run("sh", "-c", command, env=self.env | no_hooks, check=False)
        if meanwhile:
            meanwhile()
        reports_failure = done.returncode and self.client.name in ("claude", "cursor")
        return self.send("failed" if reports_failure else "after", **call, **self._result(done))

    def _result(self, done):
        output = (done.stdout + done.stderr).decode(errors="replace")
        code = done.returncode
        if self.client.name == "codex":
            return {"tool_response": output}
        if self.client.name == "gemini":
            status = f"Exit Code: {code}\n" if code else ""
            return {"tool_response": {"llmContent": f"Output: {output}\n{status}"}}
        if self.client.name == "cursor":
            shown = json.dumps({"exitCode": code, "stdout": output})
            return {"error_message": output} if code else {"tool_output": shown}
        if self.client.name == "opencode":
            return {"tool_response": {"output": output, "exit": code}}
        if self.client.name == "copilot":
            text = f"{output}<shellId: 0 completed with exit code {code}>"
            return {"tool_result": {"text_result_for_llm": text}}
        if code:
            return {"error": f"Exit code {code}\n{output}"}
        return {"tool_response": {"stdout": output, "stderr": ""}}

    def prompt(self, text):
        return self.send("prompt", prompt=text)

    def stop(self, **fields):
        return self.send("stop", **fields)


class GenericAgent:
    """A session of a client that agentgit does not know, which sends the documented format."""

    def __init__(self, clone, session="one"):
        self.clone = clone
        self.session = session

    def send(self, moment, **fields):
        who = {"client": "generic", "session": self.session, "model": "model-1"}
        event = {"subagent": "subagent_start"}.get(moment, moment)
        return entry.answer("generic", who | {"cwd": str(self.clone.path), "event": event} | fields)

    def edit(self, name, old, new):
        files = [{"path": name, "old": old, "new": new} if old else {"path": name, "content": new}]
        if answer := self.send("before_edit", files=files):
            return answer
        self.clone.write(name, self.clone.read(name).replace(old, new, 1) if old else new)
        return self.send("after_edit", files=files)

    def read(self, name):
        return self.send("after_read", files=[{"path": name}])

    def shell(self, command):
        if answer := self.send("before_command", command=command):
            return answer
        env = {"AGENTGIT_AGENT": "generic", "AGENTGIT_SESSION": self.session}
        done = self.clone.run("sh", "-c", command, env=env, check=False)
        result = {"output": done.stdout.decode(), "exit_code": done.returncode}
        return self.send("after_command", command=command, **result)

    def stop(self):
        return self.send("stop")

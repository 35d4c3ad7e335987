"""Reads the edits and shell commands in a Claude Code transcript. Prompts are passed over.

The format is JSON Lines, and no stable interface, so a line that is not understood is counted.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.errors import AgentGitError
from agentgit.formats.json_fields import text_at, utc_time
from agentgit.model.file_edit import FileEdit, Replacement
from agentgit.model.record import Json

TORN = "the line is torn, or is not JSON"
UNKNOWN = "the line is of an unknown type"
_MAX_LINE_BYTES = 64 << 20
_PASSED_OVER = (
    "progress system summary attachment file-history-snapshot queue-operation pr-link "
    "custom-title ai-title agent-name last-prompt permission-mode mode"
)


class Edit(NamedTuple):
    """An edit that succeeded."""

    time: str
    file: str  # as an absolute path on the machine where the session ran
    old: bytes
    new: bytes


class Command(NamedTuple):
    """A shell command that ran to its end."""

    time: str
    folder: str
    command: str
    output: str
    failed: bool


class Transcript:
    """One file's session, and what it did in order."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self.session = ""
        self.first_line = ""  # the id of its first message, which a copy of the file shares
        self.folder = ""  # where the session began
        self.model = ""
        self.steps: list[Edit | Command] = []
        self.skipped: Counter[str] = Counter()  # lines, by the reason
        self._commands: dict[str, str] = {}  # that have not ended, by the id of the call
        self._texts: dict[str, str] = {}  # of each file, after its last edit
        for line in lines:
            if line.strip():
                self._read_line(line)

    def _read_line(self, data: bytes) -> None:
        try:
            line = json.loads(data)
        except (ValueError, RecursionError):
            self.skipped[TORN] += 1
            return
        try:
            if line["type"] in ("user", "assistant"):
                self._read_message(line)
            elif line["type"] not in _PASSED_OVER.split():
                self.skipped[UNKNOWN] += 1
        except (LookupError, TypeError, AttributeError, AgentGitError):
            self.skipped[UNKNOWN] += 1

    def _read_message(self, line: Json) -> None:
        self.session = self.session or text_at(line, "sessionId")
        self.first_line = self.first_line or text_at(line, "uuid")
        self.folder = self.folder or text_at(line, "cwd")
        message = line["message"]
        if (model := text_at(message, "model")) and not model.startswith("<"):  # `<synthetic>`
            self.model = model
        if isinstance(message["content"], str):
            return
        for block in message["content"]:
            if block["type"] == "tool_use" and block["name"] == "Bash":
                self._commands[block["id"]] = text_at(block["input"], "command")
            elif block["type"] == "tool_result":
                self._read_result(line, block)

    def _read_result(self, line: Json, block: Json) -> None:
        time = utc_time(line["timestamp"], "timestamp")
        result = line.get("toolUseResult")
        if command := self._commands.pop(block["tool_use_id"], ""):
            output = block.get("content", "")
            if not isinstance(output, str):
                output = "\n".join(text_at(part, "text") for part in output)
            failed = bool(block.get("is_error"))
            if not failed or output.startswith("Exit code"):  # or else it was refused
                self.steps.append(Command(time, text_at(line, "cwd"), command, output, failed))
        elif isinstance(result, dict) and "structuredPatch" in result:
            self._read_edit(time, result)

    def _read_edit(self, time: str, result: Json) -> None:
        file = text_at(result, "filePath")
        old = result.get("originalFile", result.get("originalFileContents"))
        if old is None:
            old = "" if result.get("type") == "create" else self._texts.get(file)
        if old is None or len(old) > MAX_FILE_BYTES:
            return
        new = _edit_in(result).applied_to(old)
        if new is None:
            return
        self._texts[file] = new
        if not result.get("userModified"):
            versions = (text.encode(errors="replace") for text in (old, new))
            self.steps.append(Edit(time, file, *versions))


def lines_of_file(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while line := file.readline(_MAX_LINE_BYTES):
            yield line


def _edit_in(result: Json) -> FileEdit:
    if "content" in result:
        return FileEdit("", result["content"])
    if "edits" in result:
        replacements = [
            Replacement(edit["old_string"], edit["new_string"], bool(edit.get("replace_all")))
            for edit in result["edits"]
        ]
    else:
        everywhere = bool(result.get("replaceAll"))
        replacements = [Replacement(result["oldString"], result["newString"], everywhere)]
    return FileEdit("", replacements=tuple(replacements))

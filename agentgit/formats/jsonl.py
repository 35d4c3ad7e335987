"""Our own JSON Lines: a record a line, as `log --json` prints it, from which its bytes follow."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.intake import debrief_arrival, entry_arrival
from agentgit.formats.items import Item, Made, Reading, instant, text
from agentgit.formats.json_input import read_files
from agentgit.model.debrief import Debrief
from agentgit.model.encoding import FORMAT_VERSION, encode
from agentgit.model.ids import record_id
from agentgit.model.record import Json, Record
from agentgit.workspace.workspace import Workspace


def line_of(record: Record, data: bytes) -> Json:
    """Where the fields alone would not give back the stored bytes, the line holds those."""
    line = record.as_json()
    try:
        if _bytes_of(line) == data:
            return line
    except AgentGitError:
        pass
    kept = ("id", "kind", "summary", "conflicts_with")
    stored = data.decode(errors="replace")
    return {name: line[name] for name in kept if name in line} | {"stored": stored}


def read(workspace: Workspace, files: Sequence[str]) -> Reading:
    if not files:
        raise AgentGitError("no file was given; name one, or - for stdin")
    return read_files(files, lambda name, line: Item(name, partial(_make, workspace, line)))


def _make(workspace: Workspace, line: Json) -> Made:
    if not (claimed := text(line, "id").lower()) and line.get("kind") != "debrief":
        line = {"v": FORMAT_VERSION} | line | {"time": instant(line.get("time"), "time")}
    data = _bytes_of(line)
    if claimed and claimed != record_id(data):
        raise AgentGitError("its content does not match its id; drop the id to import it as new")
    if data.startswith(b"---"):
        return Made([debrief_arrival(workspace, data, aside="conflicts_with" in line)])
    arrival = entry_arrival(workspace, data, has_id=bool(claimed))
    renamed = claimed and arrival.id != claimed
    return Made([arrival], "a secret in it was masked, so it has a new id" if renamed else "")


def _bytes_of(line: Json) -> bytes:
    try:
        if "time" not in line and isinstance(stored := line.get("stored"), str):
            return stored.encode()
        if line.get("kind") != "debrief" or "v" in line:
            return encode({name: value for name, value in line.items() if name != "id"})
        values = {name: line.get(name) for name in Debrief._fields}
        given = {name: value for name, value in values.items() if isinstance(value, str)}
        if missing := [name for name in values if name not in given]:
            raise AgentGitError(f"it is a debrief with no {missing[0]}")
        body = given.pop("body").encode()
        return Debrief(body=body, **given).encode()
    except UnicodeEncodeError:
        raise AgentGitError("it is not UTF-8") from None

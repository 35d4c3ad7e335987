"""agentgit's own JSON Lines. Each line is a record as `log --json` prints it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import Converted, Item, Source
from agentgit.formats.json_fields import text_at, utc_time
from agentgit.formats.json_input import read_files
from agentgit.formats.sanitize_imports import incoming_debrief, incoming_entry
from agentgit.model.debrief import Debrief
from agentgit.model.encoding import FORMAT_VERSION, encode
from agentgit.model.ids import record_id
from agentgit.model.record import Json, Record
from agentgit.workspace.workspace import Workspace

_BESIDE_STORED_BYTES = ("id", "kind", "summary", "conflicts_with")


def line_of(record: Record, data: bytes) -> Json:
    """Returns a record's line. If its fields would not give back `data`, the line holds that."""
    line = record.as_json()
    with suppress(AgentGitError):
        if _stored_bytes(line) == data:
            return line
    outline = {name: line[name] for name in _BESIDE_STORED_BYTES if name in line}
    return outline | {"stored": data.decode(errors="replace")}


def read(workspace: Workspace, files: Sequence[str]) -> Source:
    if not files:
        raise AgentGitError("no file was given; name one, or - for stdin")
    return read_files(files, lambda name, line: Item(name, partial(_convert, workspace, line)))


def _convert(workspace: Workspace, line: Json) -> Converted:
    claimed_id = text_at(line, "id").lower()
    if not claimed_id and line.get("kind") != "debrief":
        line = {"v": FORMAT_VERSION} | line | {"time": utc_time(line.get("time"), "time")}
    data = _stored_bytes(line)
    if claimed_id and claimed_id != record_id(data):
        raise AgentGitError("its content does not match its id; drop the id to import it as new")
    if data.startswith(b"---"):
        return Converted([incoming_debrief(workspace, data, in_conflict="conflicts_with" in line)])
    record = incoming_entry(workspace, data, keep_id=bool(claimed_id))
    if claimed_id and record.id != claimed_id:
        return Converted([record], "a secret in it was masked, so it has a new id")
    return Converted([record])


def _stored_bytes(line: Json) -> bytes:
    stored = line.get("stored")
    try:
        if "time" not in line and isinstance(stored, str):
            return stored.encode()
        if line.get("kind") == "debrief" and "v" not in line:
            return _debrief_bytes(line)
        return encode({name: value for name, value in line.items() if name != "id"})
    except UnicodeEncodeError:
        raise AgentGitError("it is not UTF-8") from None


def _debrief_bytes(line: Json) -> bytes:
    fields = {}
    for name in Debrief._fields:
        if not isinstance(line.get(name), str):
            raise AgentGitError(f"it is a debrief with no {name}")
        fields[name] = line[name]
    body = fields.pop("body").encode()
    return Debrief(body=body, **fields).encode()

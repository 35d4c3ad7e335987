"""Makes records that were written elsewhere fit to store, by checking them and masking secrets.

Nothing of this clone's clock or session enters them, so that two clones which import the same
thing store the same bytes.
"""

from typing import Any, NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.debrief import conflict_path, debrief_record
from agentgit.model.encoding import FORMAT_VERSION, decode, encode, journal_path
from agentgit.model.ids import RecordId
from agentgit.model.kinds import MAX_SUMMARY
from agentgit.model.record import Json
from agentgit.store.refs import DEBRIEFS, JOURNALS
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import name_slug


class IncomingRecord(NamedTuple):
    id: RecordId
    stream: str
    path: str  # in the stream's tree
    data: bytes
    unmasked_id: RecordId  # differs from `id` if something was masked
    held_session: str = ""  # a session to put on hold before the record is stored


def incoming_entry(workspace: Workspace, data: bytes, keep_id: bool = False) -> IncomingRecord:
    """Takes a journal entry. With `keep_id`, its bytes change only if it holds a secret."""
    record = decode(data)
    unmasked_id = record.id
    fields = _masked(workspace, record.fields, only_for_secrets=keep_id)
    if fields != record.fields:
        data = encode(fields)
        record = decode(data)
    return IncomingRecord(record.id, JOURNALS, journal_path(record), data, unmasked_id)


def incoming_debrief(workspace: Workspace, data: bytes, in_conflict: bool) -> IncomingRecord:
    """Takes a debrief. One that is `in_conflict` had already lost its path to another."""
    record = debrief_record(data)
    text = data.decode(errors="replace")
    if secrets := workspace.redactor.find(text):
        raise AgentGitError(
            f"line {secrets[0].line(text)} looks like a secret ({secrets[0].rule}), "
            "and a debrief is stored verbatim"
        )
    path = conflict_path(record.path, record.id) if in_conflict else record.path
    return IncomingRecord(record.id, DEBRIEFS, path, data, record.id)


def translated_entries(
    workspace: Workspace, format_name: str, key: str, entries: list[Json]
) -> list[IncomingRecord]:
    """Takes the entries that an item of another format became. Empty fields are left out."""
    provenance = {"v": FORMAT_VERSION, "imported_from": format_name, "import_key": key}
    records = []
    for entry in entries:
        fields = provenance | entry
        filled = {name: value for name, value in fields.items() if value not in (None, "", [])}
        records.append(_translated_entry(workspace, filled))
    return records


def _translated_entry(workspace: Workspace, fields: Json) -> IncomingRecord:
    """Its anchors were made here, so only their paths can hold a secret. The rest is hashes."""
    data = encode(fields)
    record = decode(data)
    outline = fields | {"anchors": record.paths}
    if _masked(workspace, outline) != outline:
        return incoming_entry(workspace, data)
    return IncomingRecord(record.id, JOURNALS, journal_path(record), data, record.id)


def writer_fields(tool: str, session: str, model: str = "") -> Json:
    """Returns the fields that name a writer, as that client's own records would have them."""
    runtime = name_slug(tool.encode(errors="replace").decode().lower() or "unknown")
    agent = runtime.removesuffix("-code").removesuffix("-cli")
    if model == "unknown":
        model = ""
    return {"agent": agent, "runtime": runtime, "session": session, "model": model}


def summary_and_detail(workspace: Workspace, text: str) -> Json:
    """Makes a text's first line the summary, and the rest the detail. A long line is in both."""
    # Masked before it is cut, since no rule knows half a secret.
    whole: str = _masked(workspace, text.replace("\r\n", "\n").strip())
    first_line, _, rest = whole.partition("\n")
    summary = " ".join(first_line.split())
    if len(summary) <= MAX_SUMMARY:
        return {"summary": summary, "detail": rest.strip("\n")}
    return {"summary": summary[: MAX_SUMMARY - 1] + "…", "detail": whole}


def _masked(workspace: Workspace, value: Any, only_for_secrets: bool = False) -> Any:
    """Masking also shortens home folders. With `only_for_secrets`, that alone changes nothing."""
    rules_hit: list[str] = []
    masked = workspace.redactor.mask(value, rules_hit)
    for rule in rules_hit:
        workspace.warn(f"masked what looks like a secret ({rule}); the source still holds it")
    if only_for_secrets and not rules_hit:
        return value
    return masked

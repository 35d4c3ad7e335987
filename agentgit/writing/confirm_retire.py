"""Confirms that records still hold, or retires them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.anchors.create import anchor_at
from agentgit.anchors.line_ranges import as_ranges
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import find
from agentgit.lessons.full_fingerprints import sample_to_inherit
from agentgit.model.captured import inherited_fields, is_unconfirmed
from agentgit.model.fingerprint import FIELD
from agentgit.model.ids import RecordId, short_id
from agentgit.model.kinds import KINDS
from agentgit.model.record import BOOKKEEPING, Json, Record
from agentgit.status.endings import endings_of
from agentgit.status.link_graph import LinkGraph
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.store.captured_entries import release_confirmed
from agentgit.store.entries import store_entries
from agentgit.workspace.workspace import Workspace
from agentgit.writing.place_fields import place_fields

_MAX_GAP = 20  # lines added among a record's own are taken in; past this it is in two places
_COPIED_FIELDS = ("kind", "summary", "detail", "tags", "task")
_COPIED_LINKS = ("depends_on", "answers")


class Retirement(NamedTuple):
    """A retired record."""

    record: Record
    retired_by: RecordId  # the record that says so


def write_confirmations(
    view: RevisionView,
    ids: Sequence[str],
    places: Sequence[str] = (),
    dry_run: bool = False,
    reason: str = "",
) -> list[Record]:
    """Write each record again, anchored to the working files. All are stored, or none.

    `reason` says why a dead end failed.
    """
    workspace = view.index.workspace
    records = _find_all(view.index, ids)
    if places and len(records) > 1:
        raise AgentGitError("--at places one record; confirm the others apart")
    confirmations = LinkGraph(view.index, records, ("confirms",))
    contents = []
    for status in status_of(view, records):
        record = status.record
        if record.kind not in KINDS:
            raise AgentGitError(f"{record.short_id} is a {record.kind}; confirm a journal entry")
        if earlier := confirmations.later(record.id, "confirms"):
            workspace.warn(f"{record.short_id} was confirmed before, as {short_id(earlier[-1])}")
        content = _confirmation_of(record)
        if reason.strip():
            content["failure_mode"] = _with_reason(record, reason.strip())
        if places:
            content |= place_fields(workspace, record.kind, places, dry_run)
        elif record.anchors and not is_unconfirmed(record):
            content |= _placed_as_now(workspace, status)
        contents.append(content | inherited_fields(content, [record]))
    stored = store_entries(workspace, contents, dry_run)
    if not dry_run:
        release_confirmed(workspace, stored)
    return stored


def _with_reason(record: Record, reason: str) -> str:
    """The earlier words stay, since a later error is matched against them."""
    if record.kind != "dead_end":
        raise AgentGitError(f"{record.short_id} is no dead end; confirm it without --reason")
    return f"{reason}\n{record.field_text('failure_mode')}"


def _confirmation_of(record: Record) -> Json:
    """Return what the record says, as the content of an entry that supersedes it."""
    names = [*_COPIED_FIELDS, *(field.name for field in KINDS[record.kind])]
    content = {name: record.fields[name] for name in names if name in record.fields}
    content.pop("final", None)  # a confirmation closes no session
    links = {relation: ids for relation, ids in record.links.items() if relation in _COPIED_LINKS}
    content["links"] = links | {"supersedes": [record.id], "confirms": [record.id]}
    return content


def _placed_as_now(workspace: Workspace, status: Status) -> Json:
    """Return the fields by which a confirmation points at the record's code."""
    record = status.record
    anchors = [anchor_at(workspace, place) for place in _current_places(workspace, status)]
    if record.kind == "dead_end":  # what stands there now may be the mend, or nothing
        anchors = anchors or [anchor.stored for anchor in record.anchors]
        return {"anchors": anchors, FIELD: sample_to_inherit(record)}
    if not anchors:
        raise AgentGitError(
            f"the code of {record.short_id} is gone; say where it applies with --at PATH:A-B, "
            f"or run `git agent retire {record.short_id}`"
        )
    return {"anchors": anchors}


def _current_places(workspace: Workspace, status: Status) -> list[str]:
    """Return where the record's code is now, in the form that `--at` takes."""
    record = status.record
    top = workspace.repo.root or workspace.repo.cwd
    max_gap = _MAX_GAP if len(record.anchors) == 1 else 1
    places = []
    for path, lines in status.freshness.places if status.freshness else ():
        file = os.path.join(top, path)
        if lines:
            places += [f"{file}:{span[0]}-{span[-1]}" for span in as_ranges(lines, max_gap)]
        else:
            places.append(file)
    for anchor in record.anchors:
        file = os.path.join(top, anchor.path)
        is_on_whole_file = "lines" not in anchor.stored
        if is_on_whole_file and os.path.lexists(file) and file not in places:
            places.append(file)
    return list(dict.fromkeys(places))


def write_retirements(
    view: RevisionView, ids: Sequence[str], reason: str = "", dry_run: bool = False
) -> list[Retirement]:
    """Retire each record. Retiring one that is retired here already writes nothing."""
    workspace = view.index.workspace
    if not dry_run:
        workspace.require_writable()
    records = _find_all(view.index, ids)
    retired_by = {}
    for endings in endings_of(view, records):
        if endings.retired_by:
            retired_by[endings.record.id] = endings.retired_by[0]
    if remaining := [record for record in records if record.id not in retired_by]:
        contents = [_retirement_of(record, reason.strip()) for record in remaining]
        stored = store_entries(workspace, contents, dry_run)
        for record, link in zip(remaining, stored, strict=True):
            retired_by[record.id] = link.id
    return [Retirement(record, retired_by[record.id]) for record in records]


def _retirement_of(record: Record, reason: str) -> Json:
    summary = f"Retired {record.short_id}"
    content: Json = {"kind": "link", "summary": summary, "links": {"retires": [record.id]}}
    if reason:
        content["detail"] = reason
    return content


def _find_all(index: Index, prefixes: Sequence[str]) -> list[Record]:
    """Return the records that `prefixes` name, each once."""
    records = {}
    for prefix in prefixes:
        record = find(index, prefix)
        if record.kind in BOOKKEEPING:
            raise AgentGitError(
                f"{record.short_id} is bookkeeping; name a record from `git agent log`"
            )
        records[record.id] = record
    return list(records.values())

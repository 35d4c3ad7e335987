"""Reviewing reasons: confirming that they still hold, or retiring them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from agentgit.anchors.create import anchor_at
from agentgit.anchors.line_ranges import runs
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import find, replacements
from agentgit.model.kinds import KINDS
from agentgit.model.record import BOOKKEEPING, Json, Record
from agentgit.status.freshness import Freshness, Judge
from agentgit.store.entries import store_entries
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace

_WIDEST_GAP = 20  # lines added among a record's own are taken in; past this it is in two places


def confirm(
    index: Index, ids: Sequence[str], places: Sequence[str] = (), dry_run: bool = False
) -> list[Record]:
    """Write each record again, anchored to the working files. All are stored, or none."""
    workspace = index.workspace
    records = _find_all(index, ids)
    if places and len(records) > 1:
        raise AgentGitError("--at places one record; confirm the others apart")
    later = replacements(index, [record.id for record in records], ("confirms", "retires"))
    judge = Judge(Tracer(index, Revision.named(workspace.repo)))
    contents = []
    for record in records:
        if record.kind not in KINDS:
            raise AgentGitError(f"{record.short_id} is a {record.kind}; confirm a journal entry")
        if successors := [key for key, how in later.get(record.id, ()) if how == "confirms"]:
            workspace.warn(f"{record.short_id} was confirmed before, as {successors[-1][:10]}")
        kept = ("kind", "summary", "detail", "tags", "task", *(f.name for f in KINDS[record.kind]))
        content = {name: record.fields[name] for name in kept if name in record.fields}
        content.pop("final", None)
        links = {
            how: keys for how, keys in record.links.items() if how in ("depends_on", "answers")
        }
        content["links"] = links | {"supersedes": [record.id], "confirms": [record.id]}
        now = places or _places_now(workspace, record, judge.own(record))
        contents.append(
            content | ({"anchors": [anchor_at(workspace, p) for p in now]} if now else {})
        )
    return store_entries(workspace, contents, dry_run)


def _places_now(workspace: Workspace, record: Record, state: Freshness) -> list[str]:
    top = workspace.repo.root or workspace.repo.cwd
    places = []
    for path, lines in state.places:
        spans = runs(lines, _WIDEST_GAP if len(record.anchors) == 1 else 1)
        file = os.path.join(top, path)
        places += [f"{file}:{span[0]}-{span[-1]}" for span in spans] or [file]
    for anchor in record.anchors:
        file = os.path.join(top, anchor.path)
        if "lines" not in anchor.stored and os.path.lexists(file) and file not in places:
            places.append(file)
    if record.anchors and not places:
        raise AgentGitError(
            f"the code of {record.short_id} is gone; say where it applies with --at PATH:A-B, "
            f"or run `git agent retire {record.short_id}`"
        )
    return places


def retire(
    index: Index, ids: Sequence[str], reason: str = "", dry_run: bool = False
) -> list[tuple[Record, str]]:
    """Each record, with the id of the note that retires it. Retiring it again writes nothing."""
    if not dry_run:
        index.workspace.require_writable()
    records = _find_all(index, ids)
    earlier = replacements(index, [record.id for record in records], ("retires",))
    notes = {key: links[0][0] for key, links in earlier.items()}
    if waiting := [record for record in records if record.id not in notes]:
        detail: Json = {"detail": reason.strip()} if reason.strip() else {}
        contents = [
            {"kind": "link", "summary": f"Retired {r.short_id}", "links": {"retires": [r.id]}}
            | detail
            for r in waiting
        ]
        stored = store_entries(index.workspace, contents, dry_run)
        notes |= {record.id: note.id for record, note in zip(waiting, stored, strict=True)}
    return [(record, notes[record.id]) for record in records]


def _find_all(index: Index, ids: Sequence[str]) -> list[Record]:
    records = {record.id: record for record in (find(index, prefix) for prefix in ids)}
    for record in records.values():
        if record.kind in BOOKKEEPING:
            raise AgentGitError(
                f"{record.short_id} is bookkeeping; name a record from `git agent log`"
            )
    return list(records.values())

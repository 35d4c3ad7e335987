"""Storing a debrief."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.objects import read_blob
from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, find, to_record
from agentgit.model.debrief import Debrief, conflict_path, parse_debrief
from agentgit.model.ids import record_id, session_slug
from agentgit.model.record import Json, Record
from agentgit.model.times import now, parse_instant
from agentgit.store.append import append
from agentgit.store.entries import store_entries
from agentgit.store.exchange import publish_quietly
from agentgit.store.refs import DEBRIEFS, LOCAL
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import name_slug
from agentgit.writing.close_session import CLOSE

CREATED, UNCHANGED, UNSTORED = "created", "unchanged", "dry-run"


class Stored(NamedTuple):
    id: str
    path: str
    status: str
    data: bytes


def write_debrief(
    workspace: Workspace,
    body: bytes,
    given: dict[str, str | None] | None = None,
    supersedes: Sequence[str] = (),
    dry_run: bool = False,
) -> Stored:
    """Store `body`, close the writer's session, and publish.

    `given` may set project, agent, runtime, session, started and ended.
    """
    if not dry_run:
        workspace.require_writable()
    fields = _regular(given or {})
    index = Index(workspace)
    replaced = [find(index, prefix) for prefix in supersedes]
    if others := [record for record in replaced if record.kind != "debrief"]:
        raise AgentGitError(
            f"{others[0].short_id} is no debrief; see `git agent log --kind debrief`"
        )
    if dry_run:
        return _compose(workspace, index, Session(workspace), body, fields, replaced)
    with workspace.store_lock:
        session = Session(workspace)
        stored = _compose(workspace, index, session, body, fields, replaced)
        if stored.status == UNSTORED:
            if append(workspace, DEBRIEFS, {stored.path: stored.data}, "Add an agent debrief"):
                raise AgentGitError("this debrief was purged, so it is not stored; reword it")
            stored = stored._replace(status=CREATED)
            _note_in_journal(workspace, session, stored, fields, replaced)
    publish_quietly(workspace)
    return stored


def _regular(given: dict[str, str | None]) -> dict[str, str]:
    fields = {name: value for name, value in given.items() if value is not None}
    for name in ("started", "ended"):
        if name in fields:
            fields[f"{name}_utc"] = parse_instant(fields.pop(name), f"--{name}")
    if fields.get("session"):
        fields["session"] = session_slug(fields["session"])
    return fields


def _compose(
    workspace: Workspace,
    index: Index,
    session: Session,
    body: bytes,
    fields: dict[str, str],
    replaced: list[Record],
) -> Stored:
    """The debrief as it is already stored, or as it would be."""
    writer, clock = workspace.writer, now()[:19] + "Z"
    # A correction is new work, and so is a person's next debrief: each needs a path of its own.
    name = session.debrief_name if session.is_open or (writer.session and not replaced) else ""
    ended = fields.get("ended_utc", max(clock, fields.get("started_utc", "")))
    opened = str(session.state.get("opened", clock))[:19] + "Z" if name else clock
    defaults = {
        "project": fields.get("project") or default_project(workspace),
        "agent": writer.agent,
        "runtime": writer.runtime,
        "session": name or session_slug(writer.session or "0")[:20] + record_id(body)[:12],
        "started_utc": min(opened, ended),
        "ended_utc": ended,
    }
    debrief = Debrief(body=body, **(defaults | fields))
    debrief.check()
    _refuse_secrets(workspace, debrief)
    if twin := _twin(index, debrief, fields, bool(writer.session)):
        return twin
    data = debrief.encode()
    if parse_debrief(data) != debrief:
        raise CollisionError("the debrief did not parse back as composed, so it was not stored")
    repo, key = workspace.repo, record_id(data)
    aside = conflict_path(debrief.path, key)
    there = Snapshot(repo, repo.resolve(LOCAL + DEBRIEFS)).blobs_at([debrief.path, aside])
    held = {path: read_blob(repo, blob) or b"" for path, blob in there.items()}
    if same := [path for path, content in held.items() if content == data]:
        return Stored(key, same[0], UNCHANGED, data)
    if debrief.path in held and replaced and "session" in fields:
        own = {"session": debrief.session[:20] + record_id(body)[:12]}
        return _compose(workspace, index, session, body, fields | own, [])
    if debrief.path in held:
        raise CollisionError(
            f"{debrief.path} already holds another debrief, and nothing was replaced; "
            f"to correct it, add --supersedes {record_id(held[debrief.path])[:10]}"
        )
    return Stored(key, debrief.path, UNSTORED, data)


def _twin(index: Index, debrief: Debrief, fields: dict[str, str], named: bool) -> Stored | None:
    """The same debrief, stored earlier when the defaults (the clock, above all) were different."""
    fixed = {"project": debrief.project, "agent": debrief.agent, **fields}
    family = session_slug(index.workspace.writer.session)[:20] if named else ""
    sql = f"""SELECT {COLUMNS} FROM records r WHERE r.kind = 'debrief' AND r.agent = ?
        AND instr(substr(r.data, 1, 1000), ?)"""
    for row in index.query(sql, [debrief.agent, debrief.content_sha256.encode()]):
        record = to_record(*row)
        same_session = "session" in fields or record.session.startswith(family)
        if same_session and all(record.field_text(name) == value for name, value in fixed.items()):
            return Stored(record.id, record.field_text("path"), UNCHANGED, row[-1])
    return None


def _refuse_secrets(workspace: Workspace, debrief: Debrief) -> None:
    text = debrief.body.decode()
    if secrets := workspace.redactor.find(text):
        raise AgentGitError(
            f"line {secrets[0].line(text)} of the debrief looks like a secret ({secrets[0].rule}); "
            "a debrief is stored verbatim, so remove it and try again"
        )
    names = (debrief.project, debrief.agent, debrief.runtime, debrief.session)
    if workspace.redactor.find(" ".join(names)):
        raise AgentGitError("the project, agent or runtime looks like a secret; give other names")


def _note_in_journal(
    workspace: Workspace,
    session: Session,
    stored: Stored,
    fields: dict[str, str],
    replaced: list[Record],
) -> None:
    """Link the debrief to what it corrects, and to the session that it closes."""
    notes: list[Json] = []
    if replaced:
        links = {"supersedes": sorted(record.id for record in replaced)}
        summary = "A debrief supersedes another"
        notes.append({"kind": "link", "summary": summary, "source": stored.id, "links": links})
    own_names = (None, session.debrief_name, session_slug(session.name))
    own = fields.get("session") in own_names
    closing = own or not session.is_open
    if own or (notes and closing):
        notes.append(CLOSE | {"source": stored.id})
    if notes:
        try:
            store_entries(workspace, notes, closing=closing)
        except AgentGitError as error:
            raise AgentGitError(
                f"the debrief is stored, but its session is not closed: {error}"
            ) from None


def default_project(workspace: Workspace) -> str:
    """The same in every clone and worktree: the team's name for it, or else the remote's."""
    if name := workspace.team_settings.text("project"):
        return name
    repo = workspace.repo
    remotes = repo.remotes()
    remote = "origin" if "origin" in remotes else workspace.remote or next(iter(remotes), None)
    place = repo.setting(f"remote.{remote}.url") or repo.common_dir
    last = re.split(r"[/:\\]", re.sub(r"/*(\.git)?/*$", "", place))[-1]
    return name_slug(last or os.path.basename(repo.cwd))

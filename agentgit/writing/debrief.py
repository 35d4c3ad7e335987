"""Stores a debrief, and closes the session that it is about."""

import os
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.objects import read_blob
from agentgit.index.debrief_queries import debriefs_with_body
from agentgit.index.index import Index
from agentgit.index.queries import find
from agentgit.model.debrief import Debrief, conflict_path, parse_debrief
from agentgit.model.ids import RecordId, record_id, session_slug, short_id
from agentgit.model.record import DebriefRecord, Json, Record
from agentgit.model.times import now, parse_instant
from agentgit.store.append import append
from agentgit.store.entries import store_entries
from agentgit.store.refs import DEBRIEFS, LOCAL
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import name_slug
from agentgit.writing.close_session import CLOSING_ENTRY

# A session name of 32 characters is made unique by ending it in part of the body's hash.
_SESSION_PREFIX = 20
_BODY_HASH = 12


class DebriefHeader(NamedTuple):
    """The front matter that a writer may set. What is None takes its default."""

    project: str | None = None
    agent: str | None = None
    runtime: str | None = None
    session: str | None = None
    started: str | None = None
    ended: str | None = None


DEFAULT_HEADER = DebriefHeader()


class StoredDebrief(NamedTuple):
    """A debrief as it is stored or, with the status `dry-run`, as it would be."""

    id: RecordId
    path: str  # in the tree of `refs/agent/debriefs`
    status: Literal["created", "unchanged", "dry-run"]
    data: bytes

    def as_json(self) -> Json:
        return {"id": self.id, "path": self.path, "status": self.status}


def write_debrief(
    workspace: Workspace,
    body: bytes,
    header: DebriefHeader = DEFAULT_HEADER,
    supersedes: Sequence[str] = (),
    dry_run: bool = False,
) -> StoredDebrief:
    """Store `body` and close the writer's session. The same debrief again changes nothing."""
    if not dry_run:
        workspace.require_writable()
    header = _normalised(header)
    index = Index(workspace)
    superseded = [_find_debrief(index, prefix) for prefix in supersedes]
    if dry_run:
        return _prepare(index, Session(workspace), body, header, bool(superseded))
    with workspace.store_lock:
        session = Session(workspace)
        debrief = _prepare(index, session, body, header, bool(superseded))
        if debrief.status == "unchanged":
            return debrief
        purged = append(workspace, DEBRIEFS, {debrief.path: debrief.data}, "Add an agent debrief")
        if purged:
            raise AgentGitError("this debrief was purged, so it is not stored; reword it")
        _link_in_journal(workspace, session, debrief.id, header, superseded)
    return debrief._replace(status="created")


def default_project(workspace: Workspace) -> str:
    """Return a name that is the same in every clone: the team's, or else the remote's."""
    if name := workspace.team_settings.text("project"):
        return name
    repo = workspace.repo
    remotes = repo.remotes()
    remote = "origin" if "origin" in remotes else workspace.remote or next(iter(remotes), None)
    location = repo.setting(f"remote.{remote}.url") or repo.common_dir
    without_suffix = re.sub(r"/*(\.git)?/*$", "", location)
    last_part = re.split(r"[/:\\]", without_suffix)[-1]
    return name_slug(last_part or os.path.basename(repo.cwd))


def _normalised(header: DebriefHeader) -> DebriefHeader:
    """Return the header with its times and session as they are stored."""
    if header.started is not None:
        header = header._replace(started=parse_instant(header.started, "--started"))
    if header.ended is not None:
        header = header._replace(ended=parse_instant(header.ended, "--ended"))
    if header.session:
        header = header._replace(session=session_slug(header.session))
    return header


def _find_debrief(index: Index, prefix: str) -> Record:
    record = find(index, prefix)
    if not isinstance(record, DebriefRecord):
        raise AgentGitError(f"{record.short_id} is no debrief; see `git agent log --kind debrief`")
    return record


def _prepare(
    index: Index, session: Session, body: bytes, header: DebriefHeader, is_correction: bool
) -> StoredDebrief:
    """Return the debrief as it is stored already, or else as it would be."""
    workspace = index.workspace
    debrief = _with_defaults(workspace, session, body, header, is_correction)
    debrief.check()
    _refuse_secrets(workspace, debrief)
    if earlier := _stored_earlier(index, debrief, header):
        return earlier
    data = debrief.encode()
    if parse_debrief(data) != debrief:
        raise CollisionError("the debrief did not parse back as composed, so it was not stored")

    debrief_id = record_id(data)
    existing = _stored_at(workspace, [debrief.path, conflict_path(debrief.path, debrief_id)])
    for path, content in existing.items():
        if content == data:
            return StoredDebrief(debrief_id, path, "unchanged", data)
    if debrief.path not in existing:
        return StoredDebrief(debrief_id, debrief.path, "dry-run", data)
    if is_correction and header.session is not None:
        renamed = header._replace(session=_unique_session(debrief.session, body))
        return _prepare(index, session, body, renamed, is_correction=False)
    raise CollisionError(
        f"{debrief.path} already holds another debrief, and nothing was replaced; "
        f"to correct it, add --supersedes {short_id(record_id(existing[debrief.path]))}"
    )


def _with_defaults(
    workspace: Workspace, session: Session, body: bytes, header: DebriefHeader, is_correction: bool
) -> Debrief:
    writer = workspace.writer
    clock = _whole_seconds(now())
    # A correction is new work, and so is a person's next debrief: each needs a path of its own.
    if session.is_open or (writer.session and not is_correction):
        name = session.debrief_name
        opened = _whole_seconds(session.opened or clock)
    else:
        name = _unique_session(session_slug(writer.session or "0"), body)
        opened = clock
    ended = header.ended or max(clock, header.started or "")
    return Debrief(
        project=default_project(workspace) if header.project is None else header.project,
        agent=writer.agent if header.agent is None else header.agent,
        runtime=writer.runtime if header.runtime is None else header.runtime,
        session=name if header.session is None else header.session,
        started_utc=header.started or min(opened, ended),
        ended_utc=ended,
        body=body,
    )


def _whole_seconds(time: str) -> str:
    return f"{time[:19]}Z"


def _unique_session(slug: str, body: bytes) -> str:
    return slug[:_SESSION_PREFIX] + record_id(body)[:_BODY_HASH]


def _stored_at(workspace: Workspace, paths: list[str]) -> dict[str, bytes]:
    """Return the bytes at each of these paths that holds a debrief."""
    repo = workspace.repo
    blobs = Snapshot(repo, repo.resolve(LOCAL + DEBRIEFS)).blobs_at(paths)
    return {path: read_blob(repo, blob) or b"" for path, blob in blobs.items()}


def _stored_earlier(index: Index, debrief: Debrief, header: DebriefHeader) -> StoredDebrief | None:
    """Find the same debrief, stored when the defaults (the clock, above all) were different."""
    own_session = index.workspace.writer.session
    session_prefix = ""
    if own_session and header.session is None:
        session_prefix = session_slug(own_session)[:_SESSION_PREFIX]
    wanted = header._replace(project=debrief.project, agent=debrief.agent)
    for record, data in debriefs_with_body(index, debrief.agent, debrief.content_sha256):
        if record.session.startswith(session_prefix) and _has_header(record, wanted):
            return StoredDebrief(record.id, record.path, "unchanged", data)
    return None


def _has_header(record: DebriefRecord, wanted: DebriefHeader) -> bool:
    """Whether the record agrees with each field that `wanted` sets."""
    stored = DebriefHeader(
        project=record.project,
        agent=record.agent,
        runtime=record.runtime,
        session=record.session,
        started=record.started_utc,
        ended=record.time,
    )
    return all(given in (None, found) for given, found in zip(wanted, stored, strict=True))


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


def _link_in_journal(
    workspace: Workspace,
    session: Session,
    debrief_id: RecordId,
    header: DebriefHeader,
    superseded: list[Record],
) -> None:
    """Link the debrief to what it corrects, and to the session that it closes."""
    entries: list[Json] = []
    if superseded:
        links = {"supersedes": sorted(record.id for record in superseded)}
        summary = "A debrief supersedes another"
        entries.append({"kind": "link", "summary": summary, "source": debrief_id, "links": links})
    is_own_session = header.session in (None, session.debrief_name, session_slug(session.name))
    # Writing the link would open a run for a writer who has none, so that is closed at once.
    closing = is_own_session or (bool(superseded) and not session.is_open)
    if closing:
        entries.append(CLOSING_ENTRY | {"source": debrief_id})
    if not entries:
        return
    try:
        store_entries(workspace, entries, closing=closing)
    except AgentGitError as error:
        raise AgentGitError(
            f"the debrief is stored, but its session is not closed: {error}"
        ) from None

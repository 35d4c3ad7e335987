"""Holds keep records on this machine. They live in git's config, as values of `agent.hold`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from glob import escape
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.ids import RecordId, session_slug
from agentgit.model.record import (
    DebriefRecord,
    LinkRecord,
    Record,
    SessionRecord,
    TombstoneRecord,
)
from agentgit.model.redact import MASK
from agentgit.store.debrief_branches import noted_branches
from agentgit.workspace.session import is_later_debrief_name
from agentgit.workspace.workspace import Workspace

_KEY = "agent.hold"
_SCOPES = ("record", "session", "branch")


class Hold(NamedTuple):
    """A hold on one record, or on all those of a session or a branch."""

    scope: str  # record, session or branch
    name: str  # the record's id, or the session's or the branch's name

    def __str__(self) -> str:
        return f"{self.scope}:{self.name}"

    def normalized(self) -> "Hold":
        """The same for every way of writing one session's id."""
        return Hold(self.scope, session_slug(self.name)) if self.scope == "session" else self


def current_holds(workspace: Workspace) -> list[Hold]:
    return list(dict.fromkeys(map(_parse, workspace.repo.config.get(_KEY, []))))


def add_hold(workspace: Workspace, hold: Hold) -> None:
    workspace.require_writable()
    with workspace.store_lock:
        if hold not in current_holds(workspace):
            workspace.repo.configure(_KEY, str(hold), add=True)


def remove_hold(workspace: Workspace, hold: Hold) -> None:
    workspace.require_writable()
    with workspace.store_lock:
        for value in set(workspace.repo.config.get(_KEY, [])):
            if _parse(value) == hold:
                workspace.repo.unset_config(_KEY, value)


def _parse(value: str) -> Hold:
    scope, _, name = value.partition(":")
    if scope not in _SCOPES:  # to pass over it could publish what it was meant to hold
        raise AgentGitError(f"{_KEY} is {value!r}; make it record:ID, session:NAME or branch:NAME")
    return Hold(scope, name)


def held_ids(
    workspace: Workspace, holds: Sequence[Hold], unpublished: Sequence[Record]
) -> set[RecordId]:
    """Those of the unpublished records that `holds` cover, and those that would give them away."""
    records = [record for record in unpublished if not isinstance(record, TombstoneRecord)]
    ids = {hold.name for hold in holds if hold.scope == "record"}
    sessions = {hold.name for hold in holds if hold.scope == "session"}
    branches = {hold.name for hold in holds if hold.scope == "branch"}
    held = {record.id for record in records if record.id in ids}
    held |= _of_sessions(records, sessions)
    held |= _of_branches(workspace, records, branches)
    return _with_dependants(held, records)


def _of_sessions(records: Sequence[Record], sessions: set[str]) -> set[RecordId]:
    """The records of some sessions, each named by its id or by one of its runs."""
    slugs = {session_slug(name) for name in sessions}
    found = set()
    for record in records:
        if record.run and record.run in sessions:
            found.add(record.id)
        if record.session and session_slug(record.session) in slugs:
            found.add(record.id)
        if _may_be_masked_form(record.session, sessions):
            found.add(record.id)
        if isinstance(record, DebriefRecord) and is_later_debrief_name(record.session, slugs):
            found.add(record.id)
    return found


def _of_branches(
    workspace: Workspace, records: Sequence[Record], branches: set[str]
) -> set[RecordId]:
    """The records that were written on some branches."""
    if not branches:
        return set()
    notes = noted_branches(workspace)
    noted = {record for record, _ in notes}
    noted_here = {record for record, branch in notes if branch in branches}
    on_branches = [
        record
        for record in records
        if record.branch in branches
        or (record.branch and record.id in noted_here)
        or (record.id not in noted and _may_be_masked_form(record.branch, branches))
    ]
    found = {record.id for record in on_branches}
    # A debrief names no branch, and nor does an entry written in the middle of a rebase.
    runs = {record.run for record in on_branches if record.run}
    for record in records:
        if record.id in noted_here or (not record.branch and record.run in runs):
            found.add(record.id)
    return found


def _may_be_masked_form(stored: str, names: set[str]) -> bool:
    """Whether one of the names could have been stored so, by today's rules or by earlier ones."""
    if "[REDACTED:" not in stored:
        return False
    pattern = "*".join(map(escape, re.split(MASK, stored)))
    return any(fnmatchcase(name, pattern) for name in names)


def _with_dependants(held: set[RecordId], records: Sequence[Record]) -> set[RecordId]:
    """Add the records that link to a held one, and the debrief that a held note stands for."""
    held_along_with: dict[RecordId, set[RecordId]] = defaultdict(set)
    for record in records:
        linked = [target for targets in record.links.values() for target in targets]
        for target in (*linked, record.source, record.task):
            held_along_with[target].add(record.id)
        if isinstance(record, SessionRecord | LinkRecord):
            held_along_with[record.id].add(record.source)
    unpublished = {record.id for record in records}
    pending = list(held)
    while pending:
        more = (held_along_with[pending.pop()] & unpublished) - held
        held |= more
        pending += more
    return held

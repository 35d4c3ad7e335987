"""Holds keep records on this machine. They live in git's config, as values of `agent.hold`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from agentgit.errors import AgentGitError
from agentgit.model.ids import session_slug
from agentgit.model.record import Record
from agentgit.store.append import DEBRIEF_BRANCHES
from agentgit.workspace.workspace import Workspace

KEY = "agent.hold"
SCOPES = ("record", "session", "branch")
_RUN_LENGTH = 12


def current_holds(workspace: Workspace) -> list[str]:
    """Each as `record:ID`, `session:NAME` or `branch:NAME`."""
    holds = list(dict.fromkeys(workspace.repo.config.get(KEY, [])))
    for hold in holds:
        if hold.partition(":")[0] not in SCOPES:  # to pass over it could publish what it meant
            raise AgentGitError(
                f"{KEY} is {hold!r}; make it record:ID, session:NAME or branch:NAME"
            )
    return holds


def set_hold(workspace: Workspace, hold: str, held: bool) -> None:
    workspace.require_writable()
    repo = workspace.repo
    with workspace.store_lock:
        if held and hold not in current_holds(workspace):
            repo.configure(KEY, hold, add=True)
        elif not held:
            repo.git("config", "--local", "--fixed-value", "--unset-all", KEY, hold)
            repo.config[KEY] = [other for other in repo.config[KEY] if other != hold]


def held_ids(workspace: Workspace, holds: Iterable[str], waiting: Sequence[Record]) -> set[str]:
    """Those of the unpublished records that `holds` cover, and those that would give them away."""
    named: dict[str, set[str]] = {scope: set() for scope in SCOPES}
    for scope, _, name in (hold.partition(":") for hold in holds):
        named[scope].add(name)
    records = [record for record in waiting if record.kind != "tombstone"]
    slugs = {session_slug(name) for name in named["session"]}
    # A debrief names no branch, and nor does an entry written in the middle of a rebase.
    runs = named["session"] | {r.run for r in records if r.branch in named["branch"]}
    ids = named["record"] | _debriefs_written_on(workspace, named["branch"])
    held = {
        record.id
        for record in records
        if record.id in ids
        or record.branch in named["branch"]
        or _in_sessions(record, slugs)
        or record.run in (named["session"] if record.branch else runs - {""})
    }
    return _with_dependants(held, records)


def _in_sessions(record: Record, slugs: set[str]) -> bool:
    name = record.session
    if record.kind == "debrief" and name[:-_RUN_LENGTH] in {slug[:20] for slug in slugs}:
        return True  # a later run's debrief goes by the session's name and its own
    return bool(name) and session_slug(name) in slugs


def _debriefs_written_on(workspace: Workspace, branches: set[str]) -> set[str]:
    path = workspace.shared_file(DEBRIEF_BRANCHES)
    if not branches or not os.path.exists(path):
        return set()
    with open(path, "rb") as file:
        rows = [os.fsdecode(row).rstrip("\n").partition(" ") for row in file]
    return {debrief for debrief, _, branch in rows if branch in branches}


def _with_dependants(held: set[str], records: Sequence[Record]) -> set[str]:
    """Add the records that link to a held one, and the debrief that a held note stands for."""
    tied: dict[str, list[str]] = {}
    for record in records:
        links = (target for targets in record.links.values() for target in targets)
        for target in (*links, record.source, record.task):
            tied.setdefault(target, []).append(record.id)
        if record.kind in ("session", "link"):
            tied.setdefault(record.id, []).append(record.source)
    unpublished, pending = {record.id for record in records}, list(held)
    while pending:
        more = (set(tied.get(pending.pop(), ())) & unpublished) - held
        held |= more
        pending += more
    return held

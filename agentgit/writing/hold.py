"""Placing and lifting holds."""

from __future__ import annotations

from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, find
from agentgit.model.ids import session_slug
from agentgit.store.holds import current_holds, set_hold
from agentgit.store.merge_fetched import record_refs
from agentgit.store.publish_plan import Plan
from agentgit.store.union import Addition
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace


def name_holds(
    index: Index, ids: Sequence[str], sessions: Sequence[str], branches: Sequence[str]
) -> list[str]:
    """An empty session or branch means the current one."""
    workspace = index.workspace
    holds = [_record_hold(index, prefix) for prefix in ids]
    for session in sessions:
        if not (name := session.strip() or Session(workspace).name):
            raise AgentGitError("there is no current session; name one, as in --session ID")
        holds.append(f"session:{_whole_session(index, name) if session else name}")
    for branch in branches:
        if not (name := branch.removeprefix("refs/heads/") or workspace.repo.head()[1] or ""):
            raise AgentGitError("HEAD is on no branch; name one, as in --branch NAME")
        holds.append(f"branch:{name}")
    return list(dict.fromkeys(holds))


def _record_hold(index: Index, prefix: str) -> str:
    start = f"record:{prefix.strip().lower()}"
    placed = [hold for hold in current_holds(index.workspace) if hold.startswith(start)]
    if len(placed) == 1 and len(prefix) >= 4:  # it may since have been purged
        return placed[0]
    if (record := find(index, prefix, hidden=True)).kind == "tombstone":
        raise AgentGitError(f"{record.short_id} is a tombstone, which is always published")
    return f"record:{record.id}"


def _whole_session(index: Index, name: str) -> str:
    """Lists show only the start of a long session id, and a hold on that would cover nothing."""
    slug = session_slug(name)
    sql = "SELECT DISTINCT slug FROM entries WHERE slug >= ? AND slug < ? ORDER BY slug LIMIT 2"
    known = [found for (found,) in index.query(sql, [slug, slug + "~"])]
    if slug in known or len(slug) < 8 or not known:
        return name
    if len(known) > 1:
        raise AgentGitError(f"more than one session starts with {name!r}; give more of the id")
    return str(known[0])


def covered(workspace: Workspace, holds: Sequence[str]) -> list[Addition]:
    """The unpublished records that `holds` keep here."""
    remote = workspace.choose_remote() or ""
    return Plan(workspace, remote, record_refs(workspace.repo), holds=holds).held if holds else []


def hold(index: Index, holds: Sequence[str], dry_run: bool = False) -> None:
    workspace = index.workspace
    for each_hold in holds:
        if not dry_run:
            set_hold(workspace, each_hold, True)
        _warn_if_misplaced(index, each_hold)


def _warn_if_misplaced(index: Index, hold: str) -> None:
    workspace = index.workspace
    scope, _, name = hold.partition(":")
    column = {"record": "id", "session": "slug", "branch": "branch"}[scope]
    value = session_slug(name) if scope == "session" else name
    plan = Plan(workspace, workspace.choose_remote() or "", record_refs(workspace.repo), holds=[])
    sql = f"SELECT count(*), total(id NOT IN {EACH}) FROM records WHERE {column} = ?"
    ((total, published),) = index.query(sql, [each(a.id for a in plan.waiting), value])
    if published:
        workspace.warn(
            f"a hold cannot call back what is published ({published:.0f} of this {scope}'s); "
            "see `git agent forget --purge`"
        )
    elif not total and not workspace.repo.refs(f"refs/heads/{name}"):
        workspace.warn(f"no record has the {scope} {name!r} yet; check the name")


def release(workspace: Workspace, holds: Sequence[str], dry_run: bool = False) -> list[str]:
    """Returns the ids of the records that may now be published."""
    placed = {_plain(hold): hold for hold in current_holds(workspace)}
    if unknown := [hold for hold in holds if _plain(hold) not in placed]:
        raise AgentGitError(f"there is no hold on {unknown[0]}; `git agent hold` lists them")
    lifted = {_plain(hold) for hold in holds}
    staying = [hold for name, hold in placed.items() if name not in lifted]
    still_held = {record.id for record in covered(workspace, staying)}
    freed = [r.id for r in covered(workspace, list(placed.values())) if r.id not in still_held]
    for hold in () if dry_run else current_holds(workspace):
        if _plain(hold) in lifted:
            set_hold(workspace, hold, False)
    return freed


def _plain(hold: str) -> str:
    scope, _, name = hold.partition(":")
    return f"session:{session_slug(name)}" if scope == "session" else hold

"""Placing and lifting holds."""

from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.index.hold_queries import count_in_scope, session_slugs_starting
from agentgit.index.index import Index
from agentgit.index.queries import find
from agentgit.model.ids import RecordId, session_slug
from agentgit.model.record import TombstoneRecord
from agentgit.store.holds import Hold, add_hold, current_holds, remove_hold
from agentgit.store.publish_plan import held_records, plan_with_holds
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

_SHORTEST_ID_PREFIX = 4
_SHORTEST_SESSION_PREFIX = 8


def resolve_holds(
    index: Index, ids: Sequence[str], sessions: Sequence[str], branches: Sequence[str]
) -> list[Hold]:
    """The holds that the user's words stand for. An empty session or branch is the current one."""
    holds = [_record_hold(index, prefix) for prefix in ids]
    holds += [_session_hold(index, typed) for typed in sessions]
    holds += [_branch_hold(index.workspace, typed) for typed in branches]
    return list(dict.fromkeys(holds))


def _record_hold(index: Index, prefix: str) -> Hold:
    start = prefix.strip().lower()
    in_force = current_holds(index.workspace)
    placed = [hold for hold in in_force if hold.scope == "record" and hold.name.startswith(start)]
    if len(placed) == 1 and len(prefix) >= _SHORTEST_ID_PREFIX:  # it may since have been purged
        return placed[0]
    record = find(index, prefix, hidden=True)
    if isinstance(record, TombstoneRecord):
        raise AgentGitError(f"{record.short_id} is a tombstone, which is always published")
    return Hold("record", record.id)


def _session_hold(index: Index, typed: str) -> Hold:
    if typed.strip():
        return Hold("session", _whole_session_name(index, typed.strip()))
    if current := Session(index.workspace).name:
        return Hold("session", current)
    raise AgentGitError("there is no current session; name one, as in --session ID")


def _whole_session_name(index: Index, name: str) -> str:
    """Lists show only the start of a long session id, and a hold on that would cover nothing."""
    slug = session_slug(name)
    known = session_slugs_starting(index, slug, limit=2)
    if slug in known or len(slug) < _SHORTEST_SESSION_PREFIX or not known:
        return name
    if len(known) > 1:
        raise AgentGitError(f"more than one session starts with {name!r}; give more of the id")
    return known[0]


def _branch_hold(workspace: Workspace, typed: str) -> Hold:
    if name := typed.removeprefix("refs/heads/") or workspace.repo.head().branch:
        return Hold("branch", name)
    raise AgentGitError("HEAD is on no branch; name one, as in --branch NAME")


def place_holds(index: Index, holds: Sequence[Hold], dry_run: bool = False) -> None:
    """Put holds in force, and warn of any that will not do what the user may think."""
    if not dry_run:
        for hold in holds:
            add_hold(index.workspace, hold)
    unpublished = [addition.id for addition in plan_with_holds(index.workspace, []).waiting]
    for hold in holds:
        _warn_if_misleading(index, hold, unpublished)


def _warn_if_misleading(index: Index, hold: Hold, unpublished: list[RecordId]) -> None:
    workspace = index.workspace
    stored = hold
    if hold.scope != "record":  # the name is masked as the field of that name is
        stored = Hold(hold.scope, workspace.redactor.mask({hold.scope: hold.name}, [])[hold.scope])
    records = count_in_scope(index, hold.scope, stored.normalized().name, unpublished)
    if records.published:
        workspace.warn(
            f"a hold cannot call back what is published ({records.published} of this "
            f"{hold.scope}'s); see `git agent forget --purge`"
        )
    elif not records.total and not workspace.repo.refs(f"refs/heads/{hold.name}"):
        workspace.warn(f"no record has the {hold.scope} {hold.name!r} yet; check the name")


def lift_holds(
    workspace: Workspace, holds: Sequence[Hold], dry_run: bool = False
) -> list[RecordId]:
    """Take holds away. Returns the records that may now be published."""
    in_force = current_holds(workspace)
    known = {hold.normalized() for hold in in_force}
    for hold in holds:
        if hold.normalized() not in known:
            raise AgentGitError(f"there is no hold on {hold}; `git agent hold` lists them")
    lifted = {hold.normalized() for hold in holds}
    staying = [hold for hold in in_force if hold.normalized() not in lifted]
    still_held = {record.id for record in held_records(workspace, staying)}
    freed = [record.id for record in held_records(workspace) if record.id not in still_held]
    if not dry_run:
        for hold in in_force:
            if hold not in staying:
                remove_hold(workspace, hold)
    return freed

"""Keeping records on this machine, and letting them go."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.ids import RecordId
from agentgit.model.record import Json
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.store.holds import Hold, current_holds, held_ids
from agentgit.store.outbox import withdraw
from agentgit.store.publish_plan import plan_with_holds
from agentgit.workspace.workspace import Workspace
from agentgit.writing.hold import lift_holds, place_holds, resolve_holds

__all__ = ["HeldRecords", "Hold", "HoldNames", "Released", "hold", "list_holds", "release"]


class HoldNames(NamedTuple):
    """What to hold or release, as the user typed it. An empty name means the current one."""

    ids: Sequence[str] = ()
    sessions: Sequence[str] = ()
    branches: Sequence[str] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.ids or self.sessions or self.branches)


class HeldRecords(NamedTuple):
    """A hold, and the unpublished records that it keeps here."""

    hold: Hold
    records: list[RecordId]

    def as_json(self) -> Json:
        return {"scope": self.hold.scope, "name": self.hold.name, "records": self.records}


class Released(NamedTuple):
    """The holds that were lifted, and the records that may now be published."""

    holds: list[Hold]
    records: list[RecordId]

    def as_json(self) -> Json:
        return {"released": [str(each) for each in self.holds], "records": self.records}


def list_holds(caller: Caller) -> list[HeldRecords]:
    """The holds in force."""
    workspace = caller.open_workspace()
    return _with_records(workspace, current_holds(workspace))


def hold(caller: Caller, names: HoldNames, dry_run: bool = False) -> list[HeldRecords]:
    """Keep the named records, sessions and branches from being published."""
    workspace = caller.open_workspace()
    index = index_of(caller, workspace, dry_run)
    holds = resolve_holds(index, names.ids, names.sessions, names.branches)
    place_holds(index, holds, dry_run)
    held = _with_records(workspace, holds)
    if not dry_run:
        withdraw(workspace, {key for each in held for key in each.records})
    return held


def release(caller: Caller, names: HoldNames | None, dry_run: bool = False) -> Released:
    """Lift the named holds, or with None, all of them."""
    workspace = caller.open_workspace()
    if not dry_run:
        workspace.require_writable()
    if names is None:
        holds = current_holds(workspace)
    elif names.is_empty:
        raise AgentGitError("nothing is named; give an ID, --session, --branch or --all")
    else:
        index = index_of(caller, workspace, dry_run)
        holds = resolve_holds(index, names.ids, names.sessions, names.branches)
    return Released(holds, lift_holds(workspace, holds, dry_run))


def _with_records(workspace: Workspace, holds: list[Hold]) -> list[HeldRecords]:
    unpublished = plan_with_holds(workspace, []).read_waiting() if holds else []
    listed = []
    for each in holds:
        held = held_ids(workspace, [each], unpublished)
        listed.append(HeldRecords(each, [record.id for record in unpublished if record.id in held]))
    return listed

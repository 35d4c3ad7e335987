"""Accepting records from elsewhere as the team's own, or dismissing them."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import matching_prefix, records_by_id
from agentgit.model.outbox_file import ORIGIN
from agentgit.model.record import Json, Record, TombstoneRecord
from agentgit.recall.foreign_records import outbox_at_head, reachable_outbox_files
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.store.foreign import adopt, fetched_records, not_ours
from agentgit.store.foreign_refs import ForeignTip, drop_foreign_refs, foreign_tips
from agentgit.store.outbox_reading import outbox_records
from agentgit.store.record_files import Incoming
from agentgit.store.trust import display_name, remote_or_address
from agentgit.workspace.workspace import Workspace

__all__ = ["Accepted", "Dismissed", "accept", "dismiss"]

_SHORTEST_PREFIX = 4


class Accepted(NamedTuple):
    """What `accept` made ours, or in a dry run, would."""

    records: list[Record]  # oldest first
    hidden: list[Record]  # ours, which the accepted tombstones hide
    dry_run: bool

    def as_json(self) -> Json:
        return {
            "accepted": [record.id for record in self.records],
            "hidden": [record.id for record in self.hidden],
            "dry_run": self.dry_run,
        }


class Dismissed(NamedTuple):
    remote: str
    records: int
    dry_run: bool

    def as_json(self) -> Json:
        return {"remote": self.remote, "dismissed": self.records, "dry_run": self.dry_run}


def accept(caller: Caller, names: Sequence[str], dry_run: bool = False) -> Accepted:
    """Make ours what was last fetched from some remotes, or some records. It uses no network.

    If any name is wrong, nothing is accepted.
    """
    index = open_index(caller, dry_run)
    workspace = index.workspace
    if not dry_run:
        workspace.require_writable()
    tips = foreign_tips(workspace.repo)
    wanted: list[Incoming] = []
    prefixes = []
    for name in names:
        if named_tips := _tips_of(workspace, tips, name):
            wanted += fetched_records(workspace, named_tips)
        elif name == ORIGIN:
            wanted += outbox_records(workspace, outbox_at_head(workspace))
        else:
            prefixes.append(name)
    if prefixes:
        wanted += _by_id(index, tips, prefixes)
    new = not_ours(workspace, wanted) if dry_run else adopt(workspace, wanted)
    records = sorted((each.record for each in new), key=lambda record: record.time)
    forgotten = [key for r in records if isinstance(r, TombstoneRecord) for key in r.forgets]
    return Accepted(records, records_by_id(index, forgotten), dry_run)


def dismiss(caller: Caller, name: str, dry_run: bool = False) -> Dismissed:
    """Drop what was fetched from a remote that is not trusted. What was accepted stays."""
    workspace = caller.open_workspace()
    tips = _tips_of(workspace, foreign_tips(workspace.repo), name)
    if not tips:
        raise AgentGitError(
            f"no foreign records were fetched from {display_name(name)!r}; "
            "`git agent log` says where each came from"
        )
    try:
        count = len(not_ours(workspace, fetched_records(workspace, tips)))
    except AgentGitError:  # damage is one reason to dismiss them
        count = 0
    if not dry_run:
        workspace.require_writable()
        drop_foreign_refs(workspace.repo, tips[0].remote)
    return Dismissed(tips[0].remote, count, dry_run)


def _tips_of(workspace: Workspace, tips: list[ForeignTip], name: str) -> list[ForeignTip]:
    if name not in {tip.remote for tip in tips}:  # a remote that was removed keeps its name here
        try:
            name = display_name(remote_or_address(workspace, name) or "")
        except AgentGitError:
            return []
    return [tip for tip in tips if tip.remote == name]


def _by_id(index: Index, tips: list[ForeignTip], prefixes: list[str]) -> list[Incoming]:
    workspace = index.workspace
    in_outboxes = outbox_records(workspace, reachable_outbox_files(workspace))
    foreign = not_ours(workspace, [*fetched_records(workspace, tips), *in_outboxes])
    found = []
    for prefix in prefixes:
        start = prefix.strip().lower()
        is_long_enough = len(start) >= _SHORTEST_PREFIX
        matches = [each for each in foreign if is_long_enough and each.record.id.startswith(start)]
        if len(matches) > 1:
            raise AgentGitError(f"{prefix!r} could be {len(matches)} records; give more of the id")
        if not matches and not (is_long_enough and matching_prefix(index, start)):
            raise AgentGitError(
                f"{display_name(prefix)!r} is no foreign record, and no remote that any came from; "
                "run `git agent fetch REMOTE`, and see `git agent log`"
            )
        found += matches
    return found

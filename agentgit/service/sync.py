"""Fetching records from a remote, and publishing them to it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.model.record import Json
from agentgit.recall.start_background_jobs import fetch_and_prepare
from agentgit.service.caller import Caller
from agentgit.store.remote_sync import RemoteSync, fetch_trusted
from agentgit.store.trust import is_trusted
from agentgit.store.union import Addition

__all__ = ["Addition", "Fetched", "Pushed", "Synced", "fetch", "push", "sync", "sync_unattended"]

_NOT_PUBLISHING = "agent.publish is false, so nothing was published"


class Fetched(NamedTuple):
    """What a fetch brought."""

    remote: str
    dry_run: bool
    new_records: int  # 0 in a dry run
    has_news: bool  # whether there was, or would be, anything to bring
    is_foreign: bool = False  # whether the records stay apart until they are accepted
    trusted: Sequence[tuple[str, int]] = ()  # each other trusted remote, and how many it brought

    def as_json(self) -> Json:
        result: Json = {"remote": self.remote, "dry_run": self.dry_run, "fetched": self.new_records}
        if self.dry_run:
            result["has_news"] = self.has_news
        if self.is_foreign:
            result["foreign"] = self.remote
        if self.trusted:
            result["trusted"] = dict(self.trusted)
        return result


class Pushed(NamedTuple):
    """What a push sent, or in a dry run, would send."""

    remote: str
    dry_run: bool
    records: list[Addition]
    held: list[Addition]  # kept on this machine by a hold
    retries: int  # how often another clone got in first

    @property
    def published(self) -> int:
        return 0 if self.dry_run else len(self.records)

    def as_json(self) -> Json:
        return {
            "remote": self.remote,
            "dry_run": self.dry_run,
            "retries": self.retries,
            "held": [record.id for record in self.held],
            "published": self.published,
            "records": [record.id for record in self.records],
        }


class Synced(NamedTuple):
    """A fetch, and the push that followed it."""

    fetched: Fetched
    pushed: Pushed | None  # None if this clone does not publish

    @property
    def published(self) -> int:
        return self.pushed.published if self.pushed else 0

    def as_json(self) -> Json:
        if self.pushed:
            return self.fetched.as_json() | self.pushed.as_json()
        return self.fetched.as_json() | {"published": 0, "records": [], "retries": 0, "held": []}


def fetch(caller: Caller, remote: str | None = None, dry_run: bool = False) -> Fetched:
    """Bring the remote's records here, and start preparing for the next questions.

    With no `remote`, the trusted ones are fetched as well as the team's.
    """
    return _fetch(RemoteSync(caller.open_workspace(), remote), dry_run, with_trusted=not remote)


def push(caller: Caller, remote: str | None = None, dry_run: bool = False) -> Pushed:
    """Publish the records that the remote lacks, except those that are held."""
    return _push(RemoteSync(caller.open_workspace(), remote), dry_run)


def sync(
    caller: Caller,
    remote: str | None = None,
    dry_run: bool = False,
    on_fetched: Callable[[Fetched], None] | None = None,
) -> Synced:
    """Fetch, tell `on_fetched`, then publish unless `agent.publish` is false.

    It bridges two remotes: the records of any that is named become ours.
    """
    workspace = caller.open_workspace()
    remote_sync = RemoteSync(workspace, remote, bridge=True)
    if not is_trusted(workspace, remote_sync.remote):
        name = remote_sync.name
        workspace.warn(
            f"sync takes all of {name}'s records as the team's own, tombstones too, and sends it "
            f"yours; for a stranger's remote, use `git agent fetch {name}`"
        )
    fetched = _fetch(remote_sync, dry_run, with_trusted=not remote)
    if on_fetched:
        on_fetched(fetched)
    if workspace.publish_mode == "false":
        workspace.warn(_NOT_PUBLISHING)
        return Synced(fetched, None)
    return Synced(fetched, _push(remote_sync, dry_run))


def sync_unattended(caller: Caller) -> Synced:
    """Sync for an agent: in limited time, with no prompts, and publishing only after `init`."""
    workspace = caller.open_workspace()
    settle_pending_edits(workspace)
    remote_sync = RemoteSync(workspace, time_limit=workspace.long_time_limit)
    fetched = _fetch(remote_sync, dry_run=False, with_trusted=True)
    if not workspace.remote:
        workspace.warn("nothing was published; the person must first run `git agent init`")
        return Synced(fetched, None)
    if workspace.publish_mode == "false":
        workspace.warn(_NOT_PUBLISHING)
        return Synced(fetched, None)
    sent = remote_sync.publish(fetch_first=False)
    return Synced(
        fetched, Pushed(remote_sync.name, False, sent, remote_sync.held, remote_sync.retries)
    )


def _fetch(remote_sync: RemoteSync, dry_run: bool, with_trusted: bool) -> Fetched:
    name = remote_sync.name
    if dry_run:
        return Fetched(name, dry_run, 0, remote_sync.has_news(), remote_sync.is_foreign)
    new_records = fetch_and_prepare(remote_sync)
    others = fetch_trusted(remote_sync.workspace, remote_sync.time_limit) if with_trusted else {}
    trusted = list(others.items())
    return Fetched(name, dry_run, new_records, new_records > 0, remote_sync.is_foreign, trusted)


def _push(remote_sync: RemoteSync, dry_run: bool) -> Pushed:
    workspace = remote_sync.workspace
    if dry_run:
        if workspace.publish_mode == "false":
            workspace.warn("agent.publish is false, so a real push would be refused")
        records = remote_sync.waiting()
    else:
        settle_pending_edits(workspace)
        records = remote_sync.publish()
    return Pushed(remote_sync.name, dry_run, records, remote_sync.held, remote_sync.retries)

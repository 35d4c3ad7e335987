"""Publishes records along with the user's own push, and refuses a push that would leak them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.invoking_command import push_is_dry_run, push_is_mirror
from agentgit.git.remote_urls import chosen_push_remote, leads_to
from agentgit.git.transport import Transport
from agentgit.model.ids import CommitId
from agentgit.store.auto_publish import publish_quietly
from agentgit.store.publish_plan import PublishPlan
from agentgit.store.refs import (
    BRANCHES,
    LOCAL,
    STREAMS,
    is_foreign_ref,
    is_records_ref,
    record_refs,
)
from agentgit.workspace.workspace import Workspace

_PUBLISHED_REFS = {prefix + stream for prefix in (LOCAL, BRANCHES) for stream in STREAMS}
_NOT_MIRROR = "push with --all and --tags in place of --mirror"


class RefUpdate(NamedTuple):
    """One line of what git tells the pre-push hook. A missing commit is all zeros."""

    local_ref: str
    local_commit: CommitId
    remote_ref: str
    remote_commit: CommitId

    @property
    def deletes(self) -> bool:
        return not self.local_commit.strip("0")


def record_updates(hook_input: bytes) -> list[RefUpdate]:
    """Return the updates that push, replace or delete refs of records, as a mirror push does."""
    updates = []
    for line in os.fsdecode(hook_input).splitlines():
        words = line.split()
        if len(words) != len(RefUpdate._fields):
            continue
        if is_records_ref(words[0]) or words[2] in _PUBLISHED_REFS:
            updates.append(RefUpdate(words[0], CommitId(words[1]), words[2], CommitId(words[3])))
    return updates


def mirror_deletions(workspace: Workspace, remote: str, url: str) -> list[RefUpdate]:
    """Return the published refs that a mirror push would delete. Git tells no hook of them."""
    repo = workspace.repo
    is_mirror = repo.flag(f"remote.{remote}.mirror") or push_is_mirror()
    if not is_mirror or not _is_records_remote(workspace, remote, url):
        return []
    transport = Transport(repo, remote, workspace.long_time_limit, pushing=True)
    here = repo.refs(*_PUBLISHED_REFS)
    return [
        RefUpdate("(delete)", CommitId("0" * len(tip)), ref, CommitId(tip))
        for ref, tip in transport.list_refs(*_PUBLISHED_REFS).items()
        if ref in _PUBLISHED_REFS and ref not in here
    ]


def publish_with_push(workspace: Workspace, remote: str, url: str) -> None:
    """Publish, if this is surely a real push to the remote that keeps the records.

    Someone who pushes to a fork by `pushRemote` or `pushDefault` never pushes there, so with
    `agent.publish=true` a push to that fork counts too. The records still go to their own remote.
    """
    counts = _is_records_remote(workspace, remote, url)
    if not counts and workspace.publish_mode == "true":
        counts = remote == chosen_push_remote(workspace.repo)
    if counts and push_is_dry_run() is False:
        publish_quietly(workspace, with_push=True)


def check_pushed_records(
    workspace: Workspace, remote: str, url: str, updates: Sequence[RefUpdate]
) -> None:
    """Raise if a push of the records' own refs would break a rule that publishing keeps."""
    repo = workspace.repo
    if _is_records_remote(workspace, remote, url):
        _check_deletions(workspace, [update for update in updates if update.deletes])
    updates = [update for update in updates if not update.deletes]
    if not updates:
        return
    if not _is_records_remote(workspace, remote, url) or workspace.publish_mode == "false":
        raise AgentGitError(
            f"this push would carry agent records to {remote}, where they are not to go; "
            f"{_NOT_MIRROR}"
        )
    if any(is_foreign_ref(repo, update.local_ref) for update in updates):
        raise AgentGitError(
            f"this push would carry foreign agent records; {_NOT_MIRROR}, "
            "or first run `git agent dismiss REMOTE`"
        )
    plan = PublishPlan(workspace, workspace.remote or "", record_refs(repo))
    if plan.held or plan.forgotten:
        raise AgentGitError(
            f"this push would carry agent records that are held or forgotten; {_NOT_MIRROR}"
        )
    for update in updates:
        is_new_there = not update.remote_commit.strip("0")
        if is_new_there or not update.remote_ref.startswith((LOCAL, BRANCHES)):
            continue
        if not repo.is_ancestor(update.remote_commit, update.local_commit):
            raise AgentGitError(
                f"this push would overwrite agent records in {update.remote_ref}; "
                "run `git agent sync` first"
            )


def _check_deletions(workspace: Workspace, deletions: Sequence[RefUpdate]) -> None:
    """A mirror push deletes the refs that this clone lacks, and with them teammates' records."""
    repo = workspace.repo
    for update in deletions:
        is_here, is_commit = repo.reader.ids(
            [update.remote_commit, f"{update.remote_commit}^{{commit}}"]
        )
        local = record_refs(repo).local(update.remote_ref.rpartition("/")[2])
        is_kept = local and repo.is_ancestor(update.remote_commit, local)
        if not is_kept and (is_commit or not is_here):
            raise AgentGitError(
                f"this push would delete agent records in {update.remote_ref} that are not here; "
                "run `git agent sync` first"
            )


def _is_records_remote(workspace: Workspace, remote: str, url: str) -> bool:
    chosen = workspace.remote
    return bool(chosen and (remote == chosen or leads_to(workspace.repo, chosen, url)))

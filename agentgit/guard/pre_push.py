"""Publishes records along with the user's own push, and refuses a push that would leak them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.invoking_command import push_is_dry_run
from agentgit.model.ids import CommitId
from agentgit.store.publish_plan import PublishPlan
from agentgit.store.refs import BRANCHES, LOCAL, is_records_ref, record_refs
from agentgit.store.remote_sync import publish_quietly
from agentgit.workspace.workspace import Workspace

_NOT_MIRROR = "push with --all and --tags in place of --mirror"


class RefUpdate(NamedTuple):
    """One line of what git tells the pre-push hook. A missing commit is all zeros."""

    local_ref: str
    local_commit: CommitId
    remote_ref: str
    remote_commit: CommitId


def record_updates(hook_input: bytes) -> list[RefUpdate]:
    """Return the updates that push refs of records, as `git push --mirror` does."""
    updates = []
    for line in os.fsdecode(hook_input).splitlines():
        words = line.split()
        if len(words) == len(RefUpdate._fields) and is_records_ref(words[0]):
            updates.append(RefUpdate(words[0], CommitId(words[1]), words[2], CommitId(words[3])))
    return updates


def publish_with_push(workspace: Workspace, remote: str, url: str) -> None:
    """Publish, if this is surely a real push to the remote that keeps the records."""
    if _is_records_remote(workspace, remote, url) and push_is_dry_run() is False:
        publish_quietly(workspace, with_push=True)


def check_pushed_records(
    workspace: Workspace, remote: str, url: str, updates: Sequence[RefUpdate]
) -> None:
    """Raise if a push of the records' own refs would break a rule that publishing keeps."""
    repo = workspace.repo
    if not _is_records_remote(workspace, remote, url) or workspace.publish_mode == "false":
        raise AgentGitError(
            f"this push would carry agent records to {remote}, where they are not to go; "
            f"{_NOT_MIRROR}"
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


def _is_records_remote(workspace: Workspace, remote: str, url: str) -> bool:
    chosen = workspace.remote
    if remote == chosen:
        return True
    for key in (f"remote.{chosen}.url", f"remote.{chosen}.pushurl"):
        urls = workspace.repo.config.get(key)
        if urls and urls[0] == url:
            return True
    return False

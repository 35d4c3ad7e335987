"""The hooks that carry records along with the user's own commits, pushes and pulls.

None of them may fail or hang the user's command, so a failure is only a warning.
"""

from __future__ import annotations

import os

from agentgit.errors import AgentGitError
from agentgit.git.commit_state import BORROWED
from agentgit.store.refs import BRANCHES, LOCAL, is_records_ref
from agentgit.system.files import remove
from agentgit.workspace.workspace import Workspace


def before_push(workspace: Workspace, arguments: list[str], updates: bytes) -> None:
    """Publish along with a push to the records remote. Refuse one that would leak records."""
    from agentgit.git.invoking_command import push_is_dry_run
    from agentgit.store.exchange import publish_quietly

    remote, url = [*arguments, "", ""][:2]
    config, chosen = workspace.repo.config, workspace.remote
    urls = [
        *config.get(f"remote.{chosen}.url", [])[:1],
        *config.get(f"remote.{chosen}.pushurl", [])[:1],
    ]
    to_chosen = remote == chosen or url in urls
    rows = [row.split() for row in os.fsdecode(updates).splitlines()]
    if carried := [row for row in rows if len(row) == 4 and is_records_ref(row[0])]:
        if to_chosen and workspace.publish_mode != "false":
            _check_carried(workspace, carried)
            return  # it carries them itself, and moving the refs under it would fail it
        raise AgentGitError(
            f"this push would carry agent records to {remote}, where they are not to go; "
            "push with --all and --tags in place of --mirror"
        )
    if to_chosen and push_is_dry_run() is False:
        publish_quietly(workspace, with_push=True)


def _check_carried(workspace: Workspace, updates: list[list[str]]) -> None:
    """A push of the refs themselves, as by --mirror, passes by the publisher and its rules."""
    from agentgit.store.merge_fetched import record_refs
    from agentgit.store.publish_plan import Plan

    repo = workspace.repo
    plan = Plan(workspace, workspace.remote or "", record_refs(repo))
    if plan.held or plan.forgotten:
        raise AgentGitError(
            "this push would carry agent records that are held or forgotten; "
            "push with --all and --tags in place of --mirror"
        )
    for _, ours, ref, theirs in updates:
        published = ref.startswith((LOCAL, BRANCHES)) and theirs.strip("0")
        if published and not repo.is_ancestor(theirs, ours):
            raise AgentGitError(
                f"this push would overwrite agent records in {ref}; run `git agent sync` first"
            )


def after_pull(workspace: Workspace) -> None:
    """`git pull REMOTE BRANCH` ignores configured refspecs, so it brought no records."""
    from agentgit.recall.background_index import fetch_and_prepare
    from agentgit.store.exchange import Exchange

    if workspace.remote and not workspace.read_only:
        try:
            fetch_and_prepare(Exchange(workspace, None, workspace.time_limit))
        except (AgentGitError, OSError) as error:
            workspace.warn(str(error))


def after_commit(workspace: Workspace) -> None:
    if os.path.exists(marker := workspace.worktree_file(BORROWED)):
        remove(marker)
        return
    from agentgit.authorship.change_records import record_commit

    try:
        record_commit(workspace)
    except (AgentGitError, OSError) as error:
        workspace.warn(f"the commit is made, but its authorship is not noted: {error}")

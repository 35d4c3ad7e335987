"""Choosing the remote that keeps a clone's records."""

from typing import NamedTuple

from agentgit.git.move_refs import drop_refs
from agentgit.store.refs import TRACKING, fetch_refspec, is_foreign_ref
from agentgit.workspace.workspace import Workspace


class StaleRefspec(NamedTuple):
    """A refspec of ours that names another remote, as `git remote rename` leaves it."""

    remote: str
    refspec: str


def connect_remote(workspace: Workspace, remote: str) -> None:
    """Make `remote` the one, and have the user's own fetches from it bring records."""
    repo = workspace.repo
    for stale in stale_refspecs(workspace):
        repo.unset_config(f"remote.{stale.remote}.fetch", stale.refspec)
    if repo.setting("agent.remote") != remote:
        repo.configure("agent.remote", remote)
    # A clone that came with records as branches follows suit.
    journals_branch = f"refs/remotes/{remote}/agentgit/journals"
    if "agent.branches" not in repo.config and repo.refs(journals_branch):
        repo.configure("agent.branches", "true")
    key = f"remote.{remote}.fetch"
    refspecs = list(repo.config.get(key, []))
    wanted = fetch_refspec(remote, workspace.uses_branches)
    unwanted = fetch_refspec(remote, not workspace.uses_branches)
    if unwanted in refspecs:
        repo.unset_config(key, unwanted)
    # With no refspec at all, git fetches HEAD; ours alone would put an end to that.
    if not refspecs:
        repo.configure(key, "HEAD", add=True)
    if wanted not in refspecs:
        repo.configure(key, wanted, add=True)


def disconnect_remote(workspace: Workspace) -> None:
    """Undo `connect_remote`. `agent.branches` stays, since it says how the remote keeps records."""
    repo = workspace.repo
    # With no remote chosen, what a stranger's refspec fetched would count as the team's.
    fetched = repo.refs(TRACKING)
    if foreign := {ref: tip for ref, tip in fetched.items() if is_foreign_ref(repo, ref)}:
        drop_refs(repo, foreign)
    for remote in repo.remotes():
        key = f"remote.{remote}.fetch"
        ours = {refspec for refspec in repo.config.get(key, ()) if f":{TRACKING}" in refspec}
        for refspec in ours:
            repo.unset_config(key, refspec)
        if ours and repo.config.get(key) == ["HEAD"]:
            repo.unset_config(key)
    repo.unset_config("agent.remote", check=False)


def stale_refspecs(workspace: Workspace) -> list[StaleRefspec]:
    repo = workspace.repo
    stale = []
    for remote in repo.remotes():
        for refspec in dict.fromkeys(repo.config.get(f"remote.{remote}.fetch", ())):
            if f":{TRACKING}" in refspec and not refspec.endswith(f":{TRACKING}{remote}/*"):
                stale.append(StaleRefspec(remote, refspec))
    return stale

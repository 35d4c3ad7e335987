"""Choosing the remote that keeps a clone's records."""

from __future__ import annotations

from agentgit.store.refs import TRACKING, fetch_refspec
from agentgit.workspace.workspace import Workspace


def connect_remote(workspace: Workspace, remote: str) -> None:
    """Make `remote` the one, and have the user's own fetches from it bring records."""
    repo = workspace.repo
    for name, refspec in stale_refspecs(workspace):
        key = f"remote.{name}.fetch"
        repo.git("config", "--local", "--fixed-value", "--unset-all", key, refspec)
        repo.config[key].remove(refspec)
    if repo.setting("agent.remote") != remote:
        repo.configure("agent.remote", remote)
    # A clone that came with records as branches follows suit.
    if "agent.branches" not in repo.config and repo.refs(
        f"refs/remotes/{remote}/agentgit/journals"
    ):
        repo.configure("agent.branches", "true")
    key, as_branches = f"remote.{remote}.fetch", workspace.uses_branches
    refspecs = repo.config.get(key, [])
    if (other := fetch_refspec(remote, not as_branches)) in refspecs:
        repo.git("config", "--local", "--fixed-value", "--unset-all", key, other)
    # With no refspec at all, git fetches HEAD; ours alone would put an end to that.
    if not refspecs:
        repo.configure(key, "HEAD", add=True)
    if (wanted := fetch_refspec(remote, as_branches)) not in refspecs:
        repo.configure(key, wanted, add=True)


def stale_refspecs(workspace: Workspace) -> list[tuple[str, str]]:
    """Each remote with a refspec of ours that names another, as `git remote rename` leaves it."""
    repo = workspace.repo
    return [
        (name, refspec)
        for name in repo.remotes()
        for refspec in dict.fromkeys(repo.config.get(f"remote.{name}.fetch", ()))
        if f":{TRACKING}" in refspec and not refspec.endswith(f":{TRACKING}{name}/*")
    ]

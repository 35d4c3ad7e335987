"""The background job that packs the loose objects which appends and fetches leave."""

import sys

from agentgit.git.packing import pack_loose_objects, packing_is_due
from agentgit.git.repo import Repo
from agentgit.store.manifest import MANIFEST
from agentgit.system.background import ThisJob
from agentgit.workspace.workspace import Workspace

_REST_S = 60


def pack_when_due(workspace: Workspace) -> None:
    """Start the job if it is time, and do not wait for it."""
    repo = workspace.repo
    if packing_is_due(repo) and workspace.allows_background_jobs:
        # The worktree leads to this repository only if that is how git found it.
        folder = repo.root if repo.root and "GIT_DIR" not in repo.env else repo.git_dir
        workspace.job("pack").start(__name__, [folder], repo.env, rest_s=_REST_S)


if __name__ == "__main__":
    ThisJob()
    pack_loose_objects(Repo(sys.argv[1]), MANIFEST)

"""Tells a commit whether there are records of some kind, usually without opening the index."""

import os
from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.index.building import INDEX_FILE, index_job
from agentgit.store.refs import LOCAL, PRIVATE, TRACKING
from agentgit.workspace.workspace import Workspace


def may_have_records(workspace: Workspace, kinds: Sequence[str]) -> bool:
    """Return False only if the clone surely has no record of these kinds, written or derived."""
    refs = workspace.repo.refs(LOCAL, TRACKING, PRIVATE)
    index_version = _index_version(workspace)
    if not refs and not index_version:
        return False
    name = f"kinds {' '.join(kinds)}"
    key = (refs, index_version)  # a derived record changes the index, and no ref
    known: bool | None = workspace.cache.get(name, key)
    if known is not None:
        return known
    if index_job(workspace).is_running():
        return True
    # Imported late: loading the index is the cost that the cached answer saves.
    from agentgit.index import index, status_queries

    try:
        answer = status_queries.has_any_of_kinds(index.Index(workspace), kinds)
    except (AgentGitError, OSError):
        return True  # the check that asked will meet the same error, and report it
    workspace.cache.put(name, key, answer)
    return answer


def _index_version(workspace: Workspace) -> list[tuple[int, int]]:
    """Return the size and time of each file that holds some of the index."""
    version = []
    for name in (INDEX_FILE, f"{INDEX_FILE}-wal"):
        try:
            status = os.stat(workspace.shared_file(name))
        except OSError:
            continue
        if status.st_size:
            version.append((status.st_size, status.st_mtime_ns))
    return version

"""Tells a commit which kinds of records there are to warn of, usually without opening the index."""

import os

from agentgit.errors import AgentGitError
from agentgit.index.building import INDEX_FILE, index_job
from agentgit.model.kinds import REASON_KINDS
from agentgit.store.refs import LOCAL, PRIVATE, TRACKING
from agentgit.workspace.workspace import Workspace

_CHECKED_KINDS = frozenset((*REASON_KINDS, "dead_end"))
_CACHE_NAME = "kinds"


def kinds_to_check(workspace: Workspace) -> frozenset[str]:
    """Return the kinds that a commit warns of, without those of which there is surely no record."""
    refs = workspace.repo.refs(LOCAL, TRACKING, PRIVATE)
    index_version = _index_version(workspace)  # a derived record changes the index, and no ref
    if not refs and not index_version:
        return frozenset()
    known: frozenset[str] | None = workspace.cache.get(_CACHE_NAME, (refs, index_version))
    if known is not None:
        return known
    if index_job(workspace).is_running():
        return _CHECKED_KINDS
    # Imported late: loading the index is the cost that the cached answer saves.
    from agentgit.index import index, status_queries

    try:
        opened = index.Index(workspace)
        index_version = _index_version(workspace)  # now that it is up to date
        found = frozenset(k for k in _CHECKED_KINDS if status_queries.has_any_of_kinds(opened, [k]))
    except (AgentGitError, OSError):
        return _CHECKED_KINDS  # the check that asked will meet the same error, and report it
    workspace.cache.put(_CACHE_NAME, (refs, index_version), found)
    return found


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

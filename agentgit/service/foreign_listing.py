"""The records from elsewhere that a listing includes. Most clones have none, and pay little."""

import os

from agentgit.git.objects import list_files
from agentgit.git.reachability import commits_in
from agentgit.git.tree_walk import TreeFile
from agentgit.index.queries import select
from agentgit.model.outbox_file import OUTBOX
from agentgit.model.record import Record
from agentgit.service.record_query import RecordQuery, resolve_query
from agentgit.store.foreign_refs import foreign_tips
from agentgit.workspace.workspace import Workspace


def foreign_matches(workspace: Workspace, query: RecordQuery, limit: int | None) -> list[Record]:
    """For the service alone: the foreign records that match, newest first."""
    outbox = _outbox_asked_about(workspace, query)
    if not outbox and not foreign_tips(workspace.repo):
        return []
    # Imported late: it reads the store, which a plain listing never does.
    from agentgit.recall.foreign_records import foreign_index

    index = foreign_index(workspace, outbox)
    if not index:
        return []
    wanted = resolve_query(index, query._replace(refuse_unknown_kinds=False))
    return index.labelled(select(index, wanted, limit))


def _outbox_asked_about(workspace: Workspace, query: RecordQuery) -> list[TreeFile]:
    """The outbox of the newest commit that the query names, or else the one that is checked out."""
    repo = workspace.repo
    revisions = [*query.revisions]
    revisions += [name for name in query.revisions_or_paths if commits_in(repo, [name])]
    if revisions:
        tip = next(iter(commits_in(repo, revisions) or ()), None)
    else:
        tip = repo.head().commit if repo.root and os.path.isdir(f"{repo.root}/{OUTBOX}") else None
    return list(list_files(repo, tip, OUTBOX)) if tip else []

"""Which records a user asks for, and turning that into a filter for the index."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, knows_kind
from agentgit.index.session_names import sessions_named
from agentgit.model.ids import printable
from agentgit.model.kinds import KINDS, kind_name
from agentgit.model.record import BOOKKEEPING
from agentgit.model.times import parse_bound

__all__ = ["ALL_RECORDS", "RecordQuery", "resolve_query"]


class RecordQuery(NamedTuple):
    """Filters as the user typed them. Values of one field are alternatives; all tags must match."""

    kinds: Sequence[str] = ()
    agents: Sequence[str] = ()
    sessions: Sequence[str] = ()
    authors: Sequence[str] = ()
    tags: Sequence[str] = ()
    paths: Sequence[str] = ()  # files or folders, from the caller's folder
    revisions: Sequence[str] = ()  # only the records behind these commits, such as A..B
    revisions_or_paths: Sequence[str] = ()  # as git takes them when there is no `--`
    since: str | None = None
    until: str | None = None
    bookkeeping: bool = False
    refuse_unknown_kinds: bool = False
    task: str | None = None  # only this task, its edits and its journal

    @property
    def is_about_code(self) -> bool:
        """Whether git's history is needed to answer it."""
        return bool(self.paths or self.revisions or self.revisions_or_paths)


ALL_RECORDS = RecordQuery()


def resolve_query(index: Index, query: RecordQuery) -> Filter:
    """For the service alone: the query as a filter. Its paths follow renames and moved code."""
    wanted = Filter(
        kinds=[kind_name(printable(kind)) for kind in query.kinds],
        agents=query.agents,
        sessions=_whole_session_ids(index, query.sessions),
        authors=[printable(author) for author in query.authors],
        tags=[printable(tag) for tag in query.tags],
        bookkeeping=query.bookkeeping,
    )
    if query.refuse_unknown_kinds:
        _check_kinds(index, wanted.kinds)
    if query.since:
        wanted.since = parse_bound(query.since, "--since")
    if query.until:
        wanted.until = parse_bound(query.until, "--until", end=True)
    if query.is_about_code:
        _narrow_to_code(index, query, wanted)
    if query.task is not None:
        # Imported late: a plain listing has no use for tasks.
        from agentgit.recall.task_filter import narrow_to_task

        narrow_to_task(index, wanted, query.task)
    return wanted


def _whole_session_ids(index: Index, names: Sequence[str]) -> list[str]:
    """A name that starts no id is kept, since no session at all would mean any session."""
    sessions: list[str] = []
    for name in names:
        found: Sequence[str] = sessions_named(index, name)
        sessions += found or [name]
    return sessions


def _check_kinds(index: Index, kinds: Sequence[str]) -> None:
    known = {*KINDS, *BOOKKEEPING, "debrief", "task", "node", "commit"}
    for kind in kinds:
        if kind not in known and not knows_kind(index, kind):
            raise AgentGitError(f"{kind!r} is not a kind; use one of {', '.join(KINDS)}, debrief")


def _narrow_to_code(index: Index, query: RecordQuery, wanted: Filter) -> None:
    # Imported late: following code loads much that a plain listing has no use for.
    from agentgit.recall.code_filter import narrow_to_commits, narrow_to_paths

    repo = index.workspace.repo
    paths = list(query.paths)
    revisions = list(query.revisions)
    for name in query.revisions_or_paths:
        if os.path.lexists(os.path.join(repo.cwd, name)) and not repo.resolve(name):
            paths.append(name)
        else:
            revisions.append(name)
    if paths:
        narrow_to_paths(index, wanted, [repo.relative(path) for path in paths])
    if revisions:
        narrow_to_commits(index, wanted, revisions)

"""Closes sessions that their writers left open, here or in another clone."""

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.index.session_names import sessions_named
from agentgit.model.ids import RunId, short_session
from agentgit.model.record import OutcomeRecord, Record, SessionRecord
from agentgit.store.entries import store_entries
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer
from agentgit.writing.close_session import CLOSING_ENTRY

_MOST_NAMED = 5


def open_runs_of(index: Index, name: str) -> list[Record]:
    """The last record of each open run of the one session whose id starts with `name`."""
    sessions = sessions_named(index, name) if name else []
    if not sessions:
        raise AgentGitError(f"no session's id starts with {name!r}; see `git agent sessions`")
    if len(sessions) > 1:
        some = ", ".join(map(short_session, sessions[:_MOST_NAMED]))
        raise AgentGitError(
            f"{name!r} names {len(sessions)} sessions ({some}); give more of the id"
        )
    newest_first = select(index, Filter(sessions=sessions, bookkeeping=True))
    agent = name.partition("/")[0]
    newest_first = [record for record in newest_first if record.agent == agent] or newest_first
    closed = {record.run for record in newest_first if _closes(record)}
    last: dict[RunId, Record] = {}
    for record in newest_first:
        if record.run and record.run not in closed:
            last.setdefault(record.run, record)
    return list(last.values())


def close_run(workspace: Workspace, last: Record) -> None:
    """Store a close after `last`, under its session's name and the caller's own as author."""
    own_writer = workspace.writer
    # A writer with no session of its own goes by its run.
    session = "" if last.session == str(last.run) else last.session
    workspace.writer = Writer(own_writer.author, last.agent, last.runtime, session, last.model)
    try:
        with workspace.store_lock:
            here = Session(workspace)
            # The session may have gone on in this worktree, in a run that must stay open.
            has_moved_on = here.is_open and here.run != last.run
            place = {
                "session": last.session,
                "run": last.run,
                "prev": last.id,
                "follows": None,
                "head": last.head or None,
                "branch": last.branch or None,
            }
            store_entries(workspace, [CLOSING_ENTRY | place], closing=not has_moved_on)
    finally:
        workspace.writer = own_writer


def _closes(record: Record) -> bool:
    return isinstance(record, SessionRecord) or (isinstance(record, OutcomeRecord) and record.final)

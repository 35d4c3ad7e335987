"""Making journal entries from their content, and storing them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentgit.git.fork_point import ForkPointSearch
from agentgit.model.encoding import FORMAT_VERSION, encode, from_fields, journal_path
from agentgit.model.ids import CommitId
from agentgit.model.record import Json, Record
from agentgit.model.times import now
from agentgit.store.debrief_branches import note_branch
from agentgit.store.durable_write import write_files
from agentgit.store.refs import JOURNALS
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

Completion = Callable[[Json, list[Record]], Json]


class Checkout(NamedTuple):
    """What the writer has checked out, and where that left the trunk."""

    head: CommitId | None
    branch: str | None
    base: CommitId | None

    def as_fields(self) -> Json:
        branch = self.branch and self.branch.encode(errors="replace").decode()  # only UTF-8
        return {"head": self.head, "branch": branch, "base": self.base}


def store_entries(
    workspace: Workspace,
    contents: Sequence[Json],
    dry_run: bool = False,
    closing: bool = False,
    complete: Completion | None = None,
    before_write: Callable[[list[Record]], None] | None = None,
) -> list[Record]:
    """Redact each content, tie it to the writer's session, and append all in one commit.

    With `closing`, the last entry closes the session. `complete` is given each content with the
    records made before it, so that it can fill in their ids. `before_write` runs under the lock.
    """
    if not dry_run:
        workspace.require_writable()
        workspace.repo.start_reader()  # the write needs it, and it starts up meanwhile
    checkout = _current_checkout(workspace, any("anchors" in content for content in contents))
    if dry_run:
        return compose_entries(workspace, Session(workspace), contents, checkout, closing, complete)
    with workspace.store_lock:
        session = Session(workspace)
        records = compose_entries(workspace, session, contents, checkout, closing, complete)
        if before_write:
            before_write(records)
        files = {journal_path(record): encode(record.fields) for record in records}
        note_masked_branch(workspace, records, checkout.branch)
        write_files(workspace, JOURNALS, files, f"Add an agent record: {records[0].kind}")
        try:
            session.save()
        except OSError as error:
            problem = "the record is stored, but the session's state is not"
            workspace.warn(f"{problem}: {error.strerror}")
    return records


def note_masked_branch(workspace: Workspace, records: list[Record], branch: str | None) -> None:
    """Keep the real name of a branch that the records could not hold, for holds to match."""
    # No branch's name holds `[` or `?`, so these show that it could not be stored as it is.
    if disguised := [record.id for record in records if set(record.branch) & set("[?")]:
        note_branch(workspace, disguised, branch)


def _current_checkout(workspace: Workspace, with_base: bool) -> Checkout:
    repo = workspace.repo
    asked = repo.ask_for_head()
    fork_point = ForkPointSearch(repo) if with_base else None
    try:
        _ = workspace.redactor  # its settings load while git answers, and outside the lock
    finally:
        commit, branch = repo.head(asked)
        base = fork_point.result() if fork_point else None
    return Checkout(commit, branch, base)


def compose_entries(
    workspace: Workspace,
    session: Session,
    contents: Sequence[Json],
    checkout: Checkout,
    closing: bool = False,
    complete: Completion | None = None,
) -> list[Record]:
    """Make the records and advance `session`, but store neither."""
    records: list[Record] = []
    rules_hit: list[str] = []
    for given in contents:
        content = complete(given, records) if complete else given
        time = now()
        session.open(time)
        fields = {"v": FORMAT_VERSION, "time": time, **checkout.as_fields()}
        fields |= session.stamp() | content
        anchors = fields.pop("anchors", None)  # they hold only hashes and paths
        fingerprints = fields.pop("fingerprints", None)  # as do these
        fields = workspace.redactor.mask(fields, rules_hit)
        fields |= {"anchors": anchors, "fingerprints": fingerprints or None}
        record = from_fields({name: value for name, value in fields.items() if value is not None})
        session.advance(record.id, closing and given is contents[-1])
        records.append(record)
    if rules_hit:
        kinds = ", ".join(sorted(set(rules_hit)))
        workspace.warn(f"masked what looks like a secret ({kinds}); if it is real, rotate it")
    return records

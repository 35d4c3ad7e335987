"""Storing journal entries. Everything that agentgit writes to the journal comes through here."""

from __future__ import annotations

from agentgit.git.cat_file import reader
from agentgit.model.encoding import FORMAT_VERSION, encode, journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import Record, make_record
from agentgit.model.times import now
from agentgit.store import reasonless_commits as no_reasons
from agentgit.store.append import append_new
from agentgit.store.refs import JOURNALS
from agentgit.workspace.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.git.repo import Repo
    from agentgit.model.record import Json
    from agentgit.model.redact import Redactor
    from agentgit.workspace.workspace import Workspace

# The bracket makes git take each as a glob; a plain name would mean the folder of that name.
_TRUNKS = ("--remotes=*/HEA[D]", "--remotes=*/mai[n]", "--remotes=*/maste[r]")
_LOCAL_TRUNKS = ("--branches=mai[n]", "--branches=maste[r]")
_LONGEST_BRANCH = 500


def store_entries(
    workspace: Workspace, contents: Sequence[Json], dry_run: bool = False, closing: bool = False
) -> list[Record]:
    """Redact each content, tie it to the writer's session, and append all in one commit."""
    if not dry_run:
        workspace.require_writable()
        reader(workspace.repo)  # the append needs it, and it starts up beside the gits below
    anchored = any("anchors" in content for content in contents)
    standpoint = _Standpoint(workspace.repo, anchored)
    try:
        redactor = workspace.redactor  # it loads while git answers
    finally:
        hints = standpoint.hints()
    if dry_run:
        return _compose(workspace, redactor, Session(workspace), contents, hints, closing)
    with workspace.store_lock:
        session = Session(workspace)
        records = _compose(workspace, redactor, session, contents, hints, closing)
        files = {journal_path(record): encode(record.fields) for record in records}
        old, new = append_new(workspace, JOURNALS, files, f"Add an agent record: {records[0].kind}")
        no_reasons.note_append(workspace, old, new, records)
        try:
            session.save()
        except OSError as error:
            workspace.warn(
                f"the record is stored, but the session's state is not: {error.strerror}"
            )
    return records


def _compose(
    workspace: Workspace,
    redactor: Redactor,
    session: Session,
    contents: Sequence[Json],
    hints: Json,
    closing: bool,
) -> list[Record]:
    records = []
    rules_hit: list[str] = []
    for content in contents:
        time = now()
        session.open(time)
        fields = {"v": FORMAT_VERSION, "time": time, **hints, **session.stamp(), **content}
        anchors = {"anchors": fields.pop("anchors")} if "anchors" in fields else {}
        fields = redactor.mask(fields, rules_hit) | anchors
        fields = {name: value for name, value in fields.items() if value is not None}
        records.append(make_record(record_id(encode(fields)), fields))
        session.advance(records[-1], closing and content is contents[-1])
    if rules_hit:
        kinds = ", ".join(sorted(set(rules_hit)))
        workspace.warn(f"masked what looks like a secret ({kinds}); if it is real, rotate it")
    return records


class _Standpoint:
    """Where the writer stands: HEAD, the branch and, for anchors, where that left the trunk."""

    def __init__(self, repo: Repo, anchored: bool) -> None:
        trunks = _TRUNKS if repo.remotes() else _LOCAL_TRUNKS
        walk = ("rev-list", "--first-parent", "--boundary", f"-{_LONGEST_BRANCH}", "HEAD", "--not")
        self._repo, self._head = repo, repo.ask_for_head()
        self._forking = repo.start(*walk, *trunks, "--") if anchored else None

    def hints(self) -> Json:
        head, branch = self._repo.head(self._head)
        rows = self._forking.finish().text.split() if self._forking else []
        return {
            "head": head,
            "branch": branch and branch.encode(errors="replace").decode(),
            "base": rows[-1][1:] if rows and rows[-1].startswith("-") else None,
        }

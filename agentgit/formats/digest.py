"""Gathers the reasoning behind a range of commits, for its reviewer."""

from typing import NamedTuple

from agentgit.blame.commit_records import records_behind
from agentgit.blame.touched_reasons import Touched, touched
from agentgit.formats.overturned import ACTS, Change, Overturned
from agentgit.git.added_files import files_added
from agentgit.git.commit_search import count_commits
from agentgit.git.tree_walk import TreeFile
from agentgit.index.index import Index
from agentgit.index.queries import Filter, records_by_id, select
from agentgit.index.revision_queries import ending_records
from agentgit.lessons.find_repeats import repeats_in_change
from agentgit.lessons.repeat import Repeat
from agentgit.lessons.switch import warns_of_repeats
from agentgit.model.ids import CommitId
from agentgit.model.outbox_file import OUTBOX
from agentgit.model.record import Json, Record, RiskRecord
from agentgit.recall.foreign_records import foreign_index, foreign_statuses
from agentgit.status.endings import answered_ids, endings_of
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.store.outbox_reading import outbox_records
from agentgit.tracking.placement import STALE
from agentgit.tracking.revision import ends_of

_JSON_KEYS = {  # for each kind that a digest lists
    "decision": "decisions",
    "dead_end": "dead_ends",
    "risk": "risks",
    "assumption": "assumptions",
    "question": "questions",
}
_SEVERITY_ORDER = {"blocker": 0, "high": 1, "medium": 2, "low": 4}
_NO_SEVERITY = 3


class Digest(NamedTuple):
    base: CommitId | None
    head: CommitId
    commits: int
    statuses: list[Status]  # of the records behind the commits, at `head`; oldest first
    stale: list[Touched]  # the earlier reasons that the commits make stale
    repeats: list[Repeat]  # the earlier dead ends whose code they bring back
    outbox: list[Record]  # every record that they put in the outbox; oldest first
    overturned: list[Overturned]  # the earlier records that they retire, supersede or confirm

    def of_kind(self, kind: str) -> list[Status]:
        """Returns risks with the most severe first, and other kinds oldest first."""
        statuses = [status for status in self.statuses if status.record.kind == kind]
        return sorted(statuses, key=lambda status: _severity_rank(status.record))

    def as_json(self) -> Json:
        fields: Json = {"base": self.base, "head": self.head, "commits": self.commits}
        for kind, key in _JSON_KEYS.items():
            fields[key] = [status.as_json() for status in self.of_kind(kind)]
        fields["stale"] = [reason.as_json() for reason in self.stale]
        fields["repeats"] = [repeat.as_json() for repeat in self.repeats]
        fields["outbox"] = [record.as_json() for record in self.outbox]
        for act in ACTS:
            fields[act] = [each.as_json() for each in self.overturned if each.act == act]
        return fields


def make_digest(index: Index, commits: str) -> Digest:
    """`commits` is a range such as `A..B`, or one commit."""
    repo = index.workspace.repo
    old, new = ends_of(repo, commits)
    head = new.commit or repo.commit("HEAD")
    excluded = old.commit
    if ".." in commits:
        # Excluding only the merge base would take in what the branch has merged from A since.
        excluded = repo.commit(commits.partition("..")[0] or "HEAD")
    if repo.is_shallow:
        index.workspace.warn(
            "this clone is shallow, so records may be missed; `git fetch --unshallow`"
        )
    revisions = [head, f"^{excluded}"] if excluded else [head]
    ids = records_behind(index, revisions)
    oldest_first = select(index, Filter(kinds=list(_JSON_KEYS), ids=ids))[::-1]
    stale = [reason for reason in touched(index, old, new) if reason.freshness.state == STALE]
    repeats = repeats_in_change(index, old, new) if warns_of_repeats(index.workspace) else []
    # Not only those at `head`: a rebase onto the trunk brings a file that a later commit deleted.
    outbox_files = files_added(repo, OUTBOX, head, excluded)
    endings = ending_records(index)
    foreign_work: list[Status] = []
    if foreign := foreign_index(index.workspace, outbox_files):
        behind = records_behind(foreign, revisions)
        ids |= behind
        everything = select(foreign, Filter(bookkeeping=True))[::-1]
        endings += foreign.labelled(record for record in everything if record.links)
        theirs = select(foreign, Filter(kinds=list(_JSON_KEYS), ids=behind))[::-1]
        foreign_work = foreign_statuses(foreign, theirs, new)
    with RevisionView(index, new) as view:
        statuses = status_of(view, _still_open(view, oldest_first), ask_merged=False) + foreign_work
        overturned = Change(view, old, revisions).overturned(endings, ids)
    count = count_commits(repo, head, excluded)
    outbox = _outbox(index, outbox_files)
    return Digest(old.commit, head, count, statuses, stale, repeats, outbox, overturned)


def _outbox(index: Index, files: list[TreeFile]) -> list[Record]:
    """All are listed, whatever their kind, since a merge makes them the team's."""
    records = {each.record.id: each.record for each in outbox_records(index.workspace, files)}
    records |= {record.id: record for record in records_by_id(index, records)}  # ours already
    return sorted(records.values(), key=lambda record: record.time)


def _still_open(view: RevisionView, records: list[Record]) -> list[Record]:
    """Leaves out those that are superseded, retired or answered."""
    answered = answered_ids(view, [record.id for record in records])
    unanswered = [record for record in records if record.id not in answered]
    return [endings.record for endings in endings_of(view, unanswered) if not endings.ended]


def _severity_rank(record: Record) -> int:
    if isinstance(record, RiskRecord):
        return _SEVERITY_ORDER.get(record.severity, _NO_SEVERITY)
    return _NO_SEVERITY

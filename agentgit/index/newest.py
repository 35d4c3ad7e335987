"""A temporary index of the newest records, to answer from while the whole one is built."""

import copy
import re
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.tree_walk import TreeFile, TreeWalk
from agentgit.index.index import Index
from agentgit.index.load import insert
from agentgit.index.rows import Files
from agentgit.store.refs import DEBRIEFS, JOURNALS, RecordRefs
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.workspace import Workspace

_ENOUGH = 2000  # journal entries; whole days are taken
_MOST = 9000
_EARLIER_DEBRIEFS = 100  # one is filed under the day that it started, and may end much later
_DAY_FOLDER = r"[0-9]{4}/[0-9]{2}/[0-9]{2}"
_DAY_IN_DEBRIEF_PATH = r"/([0-9]{4})([0-9]{2})([0-9]{2})-"


class NewestIndex(Index):
    """It holds the days from `since` on, and every tombstone.

    Fetched records must have been merged into the local `refs` already.
    """

    def __init__(self, workspace: Workspace, refs: RecordRefs) -> None:
        self.refs = refs
        workspace = copy.copy(workspace)  # so that no cache keeps what is true only of this part
        workspace.read_only = "the index is being built; try again shortly"
        super().__init__(workspace)

    def refresh(self) -> None:
        self.rebuild()

    def _load(self, indexed: RecordRefs | None = None) -> None:
        repo = self.workspace.repo
        self.since, entries = _newest_entries(Snapshot(repo, self.refs.local(JOURNALS)))
        debriefs = _newest_debriefs(Snapshot(repo, self.refs.local(DEBRIEFS)), self.since)
        if not self.since or len(entries) + len(debriefs) > _MOST:
            raise AgentGitError("the newest days hold no records, or too many to load quickly")
        with self.db:
            self.db.execute("BEGIN")
            insert(repo, self.db, JOURNALS, entries)
            insert(repo, self.db, DEBRIEFS, debriefs)


class _NewestEntries(NamedTuple):
    first_day: str
    files: Files


def _newest_entries(journals: Snapshot) -> _NewestEntries:
    """The files of the last few days, and those that lie under no day, as tombstones do."""
    trees_by_day: dict[str, list[str]] = {}
    undated: Files = []
    down_to_days = TreeWalk(journals.repo, deepest=2)
    for commit in journals.trees:
        for path, object_id in down_to_days.files(commit):
            if re.fullmatch(_DAY_FOLDER, path):
                trees_by_day.setdefault(path, []).append(object_id)
            else:
                undated.append((path, object_id))
    day = ""
    dated: Files = []
    walk = TreeWalk(journals.repo)
    for day in sorted(trees_by_day, reverse=True):
        for tree in trees_by_day[day]:
            dated += [(f"{day}/{path}", blob) for path, blob in walk.files(tree)]
        if len(dated) >= _ENOUGH:
            break
    return _NewestEntries(day.replace("/", "-"), sorted(dated) + undated)


def _newest_debriefs(debriefs: Snapshot, since: str) -> Files:
    files = sorted(debriefs.files(), key=_day_started)
    earlier = sum(_day_started(file) < since for file in files)
    return files[max(0, earlier - _EARLIER_DEBRIEFS) :]


def _day_started(debrief_file: TreeFile) -> str:
    path, _blob = debrief_file
    found = re.search(_DAY_IN_DEBRIEF_PATH, path)
    return "-".join(found.groups()) if found else ""

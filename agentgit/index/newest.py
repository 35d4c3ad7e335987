"""A throwaway index of the newest records, to answer from while the whole one is built."""

from __future__ import annotations

import copy
import re

from agentgit.errors import AgentGitError
from agentgit.git.tree_walk import Walk
from agentgit.index.index import Index
from agentgit.index.load import insert
from agentgit.index.rows import Files
from agentgit.store.refs import DEBRIEFS, JOURNALS, LOCAL
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.workspace import Workspace

_ENOUGH = 2000  # entries; whole days are taken
_MOST = 9000
_EARLIER_DEBRIEFS = 100  # one is filed under the day that it started, and may end much later
_DAY = r"[0-9]{4}/[0-9]{2}/[0-9]{2}"


class NewestIndex(Index):
    """It holds the days from `since` on, and every tombstone. `refs` must be folded."""

    def __init__(self, workspace: Workspace, refs: dict[str, str]) -> None:
        self.refs = refs
        workspace = copy.copy(workspace)  # so that no cache keeps what is true only of this part
        workspace.read_only = "the index is being built; try again shortly"
        super().__init__(workspace)

    def refresh(self) -> None:
        self.rebuild()

    def _load(self, indexed: dict[str, str] | None = None) -> None:
        repo = self.workspace.repo
        journals, debriefs = (
            Snapshot(repo, self.refs.get(LOCAL + s)) for s in (JOURNALS, DEBRIEFS)
        )
        self.since, entries = _newest_entries(journals)
        chosen = {JOURNALS: entries, DEBRIEFS: _newest_debriefs(debriefs, self.since)}
        if not self.since or sum(map(len, chosen.values())) > _MOST:
            raise AgentGitError("the newest days hold no records, or too many to load quickly")
        with self.db:
            self.db.execute("BEGIN")
            for stream, files in chosen.items():
                insert(repo, self.db, stream, files)


def _newest_entries(journals: Snapshot) -> tuple[str, Files]:
    """The first day taken, and the files. Those that lie under no day are always taken."""
    days: dict[str, list[str]] = {}
    undated: Files = []
    outline = Walk(journals.repo, deepest=2)
    for path, oid in (item for tree in journals.trees for item in outline.files(tree)):
        if re.fullmatch(_DAY, path):
            days.setdefault(path, []).append(oid)
        else:
            undated.append((path, oid))
    day, dated = "", []
    walk = Walk(journals.repo)
    for day in sorted(days, reverse=True):
        dated += [(f"{day}/{path}", blob) for tree in days[day] for path, blob in walk.files(tree)]
        if len(dated) >= _ENOUGH:
            break
    return day.replace("/", "-"), sorted(dated) + undated


def _newest_debriefs(debriefs: Snapshot, since: str) -> Files:
    def started(file: tuple[str, str]) -> str:
        found = re.search(r"/([0-9]{4})([0-9]{2})([0-9]{2})-", file[0])
        return "-".join(found.groups()) if found else ""

    files = sorted(debriefs.files(), key=started)
    earlier = sum(started(file) < since for file in files)
    return files[max(0, earlier - _EARLIER_DEBRIEFS) :]

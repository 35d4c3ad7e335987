"""One file's history, read from git into a weave. What was read earlier is not read again."""

from __future__ import annotations

from agentgit.anchors.line_hashes import TELLING, split_lines
from agentgit.git.history import Change, file_changes
from agentgit.git.objects import read_blob
from agentgit.model.ids import printable
from agentgit.model.record import Json
from agentgit.tracking.ancestry import Ancestry
from agentgit.tracking.cache_validity import Drift
from agentgit.tracking.line_history import LineHistory


class Past:
    """It ends in `lines`. With a `horizon`, the file as of that commit is its first version.

    `earlier` is what `saved` gave for this path at any revision, or empty.
    """

    def __init__(
        self,
        lineage: Ancestry,
        path: str,
        committed_path: str | None,
        lines: list[bytes],
        horizon: str | None,
        earlier: Json,
    ) -> None:
        self._lineage, self.horizon = lineage, horizon
        self._earlier = earlier if earlier and earlier["horizon"] == horizon else {}
        self.weave = weave = LineHistory(path)
        self._paths: list[str] = []  # in each committed version
        self.shared = 0  # how many versions it has in common with the earlier reading
        if committed_path:
            self._read(committed_path)
        if not self._paths or weave.versions[1].commit != horizon:
            self.horizon = None  # the file is younger than that, so this is all of it
        self.names = set(map(printable, [path, *self._paths]))
        weave.become(None, lines)

    def _read(self, path: str) -> None:
        lineage, weave = self._lineage, self.weave
        known = list(self._earlier.get("versions", ()))
        while known and lineage.age(known[-1][0]) is None:  # rewritten, or on another branch
            known.pop()
        seam = Change(known[-1][0], known[-1][1], None) if known else None
        changes = self._changes(path, seam.commit if seam else self.horizon)
        if seam and changes[0] == seam:
            del changes[0]
            self.shared = len(known)
            for commit, name, hunks, heirs in known:
                weave.apply(commit, hunks, heirs)
                self._paths.append(name)
        elif seam and changes[0].commit == seam.commit:  # another file has since taken the name
            changes = self._changes(path, self.horizon)
        for change in changes:
            if change.hunks is None:
                data = read_blob(lineage.repo, f"{change.commit}:{change.path}")
                weave.become(change.commit, split_lines(data or b"") or [])
            else:
                weave.apply(change.commit, change.hunks)
            self._paths.append(change.path)

    def _changes(self, path: str, since: str | None) -> list[Change]:
        return file_changes(self._lineage.repo, self._lineage.revision.commit or "", path, since)

    def saved(self) -> Json:
        weave = self.weave
        committed = zip(weave.versions[1:], self._paths, strict=False)
        lines = weave.versions[-1].lines
        return {
            "horizon": self.horizon,
            "versions": [(v.commit, path, v.hunks, v.heirs) for v, path in committed],
            "lines": list(lines),
            "keys": weave.keys(lines),
        }

    def drift(self) -> Drift:
        """How it differs from the earlier reading, with which it must have versions in common."""
        return Drift(self.weave, self.shared, self._earlier["lines"], self._earlier["keys"])

    @property
    def telling_keys(self) -> list[str]:
        weave = self.weave
        return [
            key for key, symbol in weave.symbol_of_key.items() if weave.weight[symbol] >= TELLING
        ]

    def reaches(self, hinted: tuple[str, str]) -> bool:
        """Whether it goes back far enough to place a record with these hints."""
        if self.horizon is None:
            return True
        fork, age = self._lineage.forks_of(hinted)[0], self._lineage.age
        return fork is not None and (age(fork) or 0) >= (age(self.horizon) or 0)

    def commits(self, blamed: list[str]) -> list[str | None]:
        """Each line's commit, given git's answer for the committed file."""
        weave = self.weave
        committed = next((v.lines for v in reversed(weave.versions) if v.commit), ())
        if len(blamed) != len(committed):  # git counts the lines of UTF-16 by its bytes
            blamed = [weave.versions[weave.born[line]].commit or "" for line in committed]
        commit_of = dict(zip(committed, blamed, strict=True))
        return [commit_of.get(line) for line in weave.versions[-1].lines]

"""A dead end whose code a change brings back."""

from typing import NamedTuple

from agentgit.model.fingerprint import FIELD
from agentgit.model.ids import RepoPath, printable
from agentgit.model.record import Json, Record


class Repeat(NamedTuple):
    record: Record
    path: RepoPath
    line: int  # where the copy starts, counted from 1
    share: float  # of the best-matching stretch of the dead end's code

    @property
    def place(self) -> str:
        return f"{printable(self.path)}:{self.line}"

    def as_json(self) -> Json:
        stored = self.record.as_json()
        fields = {name: value for name, value in stored.items() if name not in (FIELD, "anchors")}
        commits = fields.get("commits")
        return fields | {
            "commits": commits if isinstance(commits, list) else [],
            "path": printable(self.path),
            "line": self.line,
            "share": round(self.share, 2),
        }

"""The mark and the id of a record that was learnt from history, and that nobody wrote."""

from typing import NamedTuple

from agentgit.model.ids import CommitId, RecordId, RepoPath, record_id

REVERT = "revert"
RETURN = "return"  # reverted code came back
MESSAGE = "commit message"
DECISION_FILE = "decision file"

NO_REASON = "It was reverted, and the revert gives no reason."


class Derivation(NamedTuple):
    """What a record was learnt from. It is the record's field `derived`."""

    source: str  # one of the four above
    commit: CommitId  # the commit that made it known
    path: RepoPath = RepoPath("")  # a decision's file
    number: str = ""  # a decision's number, where its file holds several

    def record_id(self, kind: str) -> RecordId:
        """The same in every clone and release, since published records link to it.

        It starts with a word, where a stored record starts with a brace, so none can share it.
        """
        place = f"{self.path}\0{self.number}" if self.path else self.commit
        return record_id(f"derived\0{kind}\0{place}".encode())

    def as_json(self) -> dict[str, str]:
        return {name: value for name, value in self._asdict().items() if value}

    def describe(self) -> str:
        """Its source, in a few words: `revert 1a2b3c4d5e`, or a decision's file."""
        if self.path:
            return f"{self.path}, decision {self.number}" if self.number else self.path
        return f"{'revert' if self.source == REVERT else 'commit'} {self.commit[:10]}"


def derivation_of(own_id: RecordId, kind: str, stored: object) -> Derivation | None:
    """Read the field. A fetched record may have one too, but its id gives it away."""
    if not isinstance(stored, dict):
        return None
    source, commit, path, number = (str(stored.get(name, "")) for name in Derivation._fields)
    derivation = Derivation(source, CommitId(commit), RepoPath(path), number)
    return derivation if derivation.record_id(kind) == own_id else None

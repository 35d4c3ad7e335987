"""What is known of one traced file, and the form in which the cache holds it."""

from typing import Any, NamedTuple

from agentgit.git.history import BlamedFile, CommitSummary
from agentgit.index.index import Extent
from agentgit.model.ids import CommitId, RecordId, RepoPath, SessionId
from agentgit.model.record import Json, Outline
from agentgit.tracking.placement_dependencies import Facts

# A record's entry, in types that can be cached: the fields of its `Placement`, and its outline.
Entry = tuple[tuple[Any, ...], Outline]


class TraceInputs(NamedTuple):
    """What a file's placements were worked out from, besides the records themselves."""

    content: str  # a hash of its lines
    committed_path: RepoPath | None
    last_change: CommitId | None  # the last first-parent commit to change it
    tip: CommitId | None
    named_commits: set[CommitId]  # the `base` and `head` of each record that was placed
    facts: Facts


class CandidateSearch(NamedTuple):
    """What the index was asked, to find the records that may be about a file."""

    cutoff: CommitId | None  # how far back the file's history had been read
    names: list[RepoPath]
    keys: str  # of every long line that it has had
    extent: Extent | None  # of the index at that time


class TraceState:
    """Its parts stay valid for different times, as the comments say."""

    def __init__(self, inputs: TraceInputs) -> None:
        # Names the cached history that goes with these entries.
        self.history_id = ""

        # Valid until a commit changes the file.
        self.blamed: BlamedFile | None = None
        self.trailer_sessions: dict[CommitId, SessionId] = {}
        self.merged_commits: dict[CommitId, set[CommitId]] = {}  # blamed ones, by their merge

        # Valid while the inputs are. After that, most entries can be carried over.
        self.inputs = inputs
        self.entries: dict[RecordId, Entry | None] = {}  # None: it is not about this file
        self.line_commits: list[CommitId | None] | None = None
        self.search: CandidateSearch | None = None
        self.searched_kinds: list[str] = []
        self.candidates: list[RecordId] = []

    def to_cache(self) -> Json:
        fields = vars(self) | {"inputs": tuple(self.inputs)}
        if self.search:
            fields["search"] = tuple(self.search)
        if self.blamed:
            fields["blamed"] = (self.blamed.line_commits, plain_summaries(self.blamed.commits))
        return fields

    @classmethod
    def from_cache(cls, fields: Json) -> "TraceState":
        state = cls(TraceInputs(*fields.pop("inputs")))
        if search := fields.pop("search"):
            state.search = CandidateSearch(*search)
        if blamed := fields.pop("blamed"):
            line_commits, summaries = blamed
            state.blamed = BlamedFile(line_commits, typed_summaries(summaries))
        vars(state).update(fields)
        return state


def plain_summaries(commits: dict[CommitId, CommitSummary]) -> dict[CommitId, tuple[Any, ...]]:
    return {commit: tuple(summary) for commit, summary in commits.items()}


def typed_summaries(commits: dict[CommitId, tuple[Any, ...]]) -> dict[CommitId, CommitSummary]:
    return {commit: CommitSummary(*fields) for commit, fields in commits.items()}

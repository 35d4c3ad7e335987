"""Records as typed values, with a class for each kind."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from agentgit.model.anchor import Anchor
from agentgit.model.derived import Derivation, derivation_of
from agentgit.model.ids import (
    BlobId,
    CommitId,
    RecordId,
    RepoPath,
    RunId,
    SessionId,
    is_hash,
    short_id,
)

Json = dict[str, Any]
Outline = tuple[Any, ...]  # a few of a record's attributes, in types that can be cached
_Text = TypeVar("_Text", bound=str)

# The kinds that agentgit writes for its own use. They are listed only on request.
BOOKKEEPING = ("change", "session", "link", "tombstone", "edit")
# The kinds that are nodes of the planning graph. A `node` says which type it has.
NODE_KINDS = ("node", "task", "decision", "risk", "question")
_OUTLINE = ("kind", "summary", "time", "agent", "session", "run", "paths", "links", "derived")


class _TextField(Generic[_Text]):
    """An attribute that is read from the stored field of the same name, when first used."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, record: "Record", _: type) -> _Text:
        value: Any = record.field_text(self._name)
        record.__dict__[self._name] = value
        return value  # type: ignore[no-any-return]


class Record:
    """What every record has. A kind that this release does not know stays a plain `Record`.

    A text field that was left out reads as the empty string. `fields` keeps all that was stored,
    known to this release or not.
    """

    foreign = ""  # where it came from, if it is not the team's. No stored field can set this
    _read_fields: Callable[[RecordId], Json]  # of a record that was made from its outline

    kind = _TextField[str]()
    summary = _TextField[str]()
    detail = _TextField[str]()
    time = _TextField[str]()

    # Who wrote it.
    author = _TextField[str]()  # the person, as `Name <email>`
    agent = _TextField[str]()
    runtime = _TextField[str]()
    model = _TextField[str]()
    session = _TextField[SessionId]()
    run = _TextField[RunId]()
    prev = _TextField[RecordId]()  # the session's record before this one
    follows = _TextField[RunId]()  # the session's run before this one

    # What the writer had checked out.
    branch = _TextField[str]()
    head = _TextField[CommitId]()
    base = _TextField[CommitId]()  # where the branch left the trunk

    # What it belongs to.
    commit = _TextField[CommitId]()  # the commit that holds the work
    task = _TextField[RecordId]()
    move = _TextField[str]()  # what it does to that task: start, block or done
    source = _TextField[RecordId]()  # the debrief that a link or a close speaks for

    def __init__(self, record_id: RecordId, fields: Json) -> None:
        self.id = record_id
        self.fields = fields

    @cached_property
    def fields(self) -> Json:
        return self._read_fields(self.id)

    @cached_property
    def tags(self) -> list[str]:
        tags: list[str] = self.fields.get("tags", [])
        return tags

    @cached_property
    def links(self) -> dict[str, list[RecordId]]:
        """By relation."""
        links: dict[str, list[RecordId]] = self.fields.get("links", {})
        return links

    def outline(self) -> Outline:
        """The attributes that a long list of records needs of each, for `from_outline`."""
        if self.derived:  # it may be learnt again, with other text under the same id
            return (self.kind,)
        return tuple([getattr(self, name) for name in _OUTLINE])

    def field_text(self, name: str) -> str:
        """A text field by its stored name, for code that handles every kind alike."""
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def shown_kind(self) -> str:
        """Its kind as people are told it. A node of the planning graph goes by its type."""
        return (self.kind == "node" and self.field_text("type")[:40]) or self.kind

    @cached_property
    def derived(self) -> Derivation | None:
        """What it was learnt from; None for a record that someone wrote."""
        return derivation_of(self.id, self.kind, self.fields.get("derived"))

    @cached_property
    def anchors(self) -> list[Anchor]:
        return [Anchor(stored) for stored in self.fields.get("anchors", ())]

    @cached_property
    def paths(self) -> list[RepoPath]:
        """The files that it was anchored in, by the names that they had then."""
        return list(dict.fromkeys(anchor["path"] for anchor in self.fields.get("anchors", ())))

    def as_json(self) -> Json:
        stored = {name: value for name, value in self.fields.items() if name != "id"}
        stored.pop("foreign", None)
        if self.foreign:
            stored["foreign"] = self.foreign
        return {"id": self.id, "kind": self.kind, "summary": self.summary} | stored


class PlanRecord(Record):
    """What the writer means to do."""


class FindingRecord(Record):
    """Something that the writer learnt."""


class QuestionRecord(Record):
    """Open until a later record answers it."""


class AssumptionRecord(Record):
    """Something taken as true without proof."""

    @property
    def polarity(self) -> str:
        return self.field_text("polarity")


class DecisionRecord(Record):
    """A choice, and why it was made."""

    @property
    def chosen(self) -> str:
        return self.field_text("chosen")

    @property
    def rationale(self) -> str:
        return self.field_text("rationale")

    @property
    def reversible(self) -> bool:
        return self.fields.get("reversible") is True


class DeadEndRecord(Record):
    """Something that was tried, and how it failed."""

    @property
    def approach(self) -> str:
        return self.field_text("approach")

    @property
    def failure_mode(self) -> str:
        return self.field_text("failure_mode")


class RiskRecord(Record):
    """Open until a later record answers it."""

    @property
    def severity(self) -> str:
        return self.field_text("severity")


class OutcomeRecord(Record):
    """How a piece of work turned out. A final one closes its session."""

    @property
    def passed(self) -> bool | None:
        """None if it does not say."""
        passed = self.fields.get("passed")
        return passed if isinstance(passed, bool) else None

    @property
    def final(self) -> bool:
        return self.fields.get("final") is True


class TaskRecord(Record):
    """A task as it was added. Its status follows from the records that move it."""

    @property
    def ticket(self) -> str:
        return self.field_text("ticket")


class DebriefRecord(Record):
    """A session's handoff, in Markdown."""

    @property
    def body(self) -> str:
        return self.field_text("body")

    @property
    def project(self) -> str:
        return self.field_text("project")

    @property
    def started_utc(self) -> str:
        return self.field_text("started_utc")

    @property
    def content_sha256(self) -> str:
        return self.field_text("content_sha256")

    @property
    def path(self) -> str:
        """Where it lies in the tree of `refs/agent/debriefs`."""
        return self.field_text("path")

    @property
    def conflicts_with(self) -> str:
        """The path that it should have had, if another debrief was published there first."""
        return self.field_text("conflicts_with")


class CommitRecord(Record):
    """A commit's message, learnt from history. Its body is the `detail`."""


class ChangeRecord(Record):
    """Says that its session wrote the lines that it is anchored on."""


class SessionRecord(Record):
    """Marks an event in a session, such as its close."""

    @property
    def event(self) -> str:
        return self.field_text("event")


class LinkRecord(Record):
    """Holds links alone: a retirement, or the links of a debrief, which cannot hold its own."""


class TombstoneRecord(Record):
    """Hides the records that it names, in every clone."""

    @property
    def forgets(self) -> list[RecordId]:
        return self.links.get("forgets", [])

    @property
    def is_purge(self) -> bool:
        """Whether their bytes must go too."""
        return isinstance(self.fields.get("purge"), dict)

    @property
    def purged_blobs(self) -> list[BlobId]:
        """The git objects that it says hold those records."""
        return [BlobId(blob) for blob in self._purged("blobs")]

    @property
    def purged_bodies(self) -> list[str]:
        """The `content_sha256` of each debrief among them."""
        return self._purged("bodies")

    def _purged(self, name: str) -> list[str]:
        hashes = self.fields["purge"].get(name) if self.is_purge else None
        return list(filter(is_hash, hashes)) if isinstance(hashes, list) else []


_CLASSES: dict[str, type[Record]] = {
    "plan": PlanRecord,
    "finding": FindingRecord,
    "question": QuestionRecord,
    "assumption": AssumptionRecord,
    "decision": DecisionRecord,
    "dead_end": DeadEndRecord,
    "risk": RiskRecord,
    "outcome": OutcomeRecord,
    "task": TaskRecord,
    "debrief": DebriefRecord,
    "commit": CommitRecord,
    "change": ChangeRecord,
    "session": SessionRecord,
    "link": LinkRecord,
    "tombstone": TombstoneRecord,
}


def make_record(record_id: RecordId, fields: Json) -> Record:
    """A record of the class that its kind calls for."""
    return _CLASSES.get(fields["kind"], Record)(record_id, fields)


def from_outline(
    record_id: RecordId, outline: Outline, read_fields: Callable[[RecordId], Json]
) -> Record:
    """A record like any other, which calls `read_fields` only if more than its outline is used."""
    record = object.__new__(_CLASSES.get(outline[0], Record))
    record.__dict__.update(zip(_OUTLINE, outline, strict=False))
    record.id = record_id
    record._read_fields = read_fields
    return record

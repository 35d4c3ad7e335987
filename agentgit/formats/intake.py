"""Storing records that were made elsewhere.

Nothing of this clone's clock or session enters them, so that two clones which import the same
thing store the same bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import EACH, each
from agentgit.model.debrief import conflict_path, debrief_record
from agentgit.model.encoding import decode, encode, journal_path
from agentgit.model.record import Json
from agentgit.store.append import append, purged_paths
from agentgit.store.refs import DEBRIEFS, JOURNALS, LOCAL, STREAMS
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.workspace import Workspace

PRESENT, FORGOTTEN = "it is already here", "it was forgotten"
COLLIDES = "its path holds another debrief; store its body with `git agent debrief --supersedes`"


class Arrival(NamedTuple):
    """A record that is fit to store."""

    id: str
    stream: str
    path: str
    data: bytes
    unmasked_id: str  # differs from `id` if something was masked


def masked(workspace: Workspace, value: Any, only_for_secrets: bool = False) -> Any:
    """Masking also shortens home folders. With `only_for_secrets`, that alone changes nothing."""
    rules_hit: list[str] = []
    result = workspace.redactor.mask(value, rules_hit)
    for rule in rules_hit:
        workspace.warn(f"masked what looks like a secret ({rule}); the source still holds it")
    return value if only_for_secrets and not rules_hit else result


def entry_arrival(workspace: Workspace, data: bytes, has_id: bool = False) -> Arrival:
    """A journal entry. One that `has_id` keeps its bytes, and so that id, but for a secret."""
    record = decode(data)
    original = record.id
    if (fields := masked(workspace, record.fields, has_id)) != record.fields:
        record = decode(data := encode(fields))
    return Arrival(record.id, JOURNALS, journal_path(record), data, original)


def composed_arrival(workspace: Workspace, fields: Json) -> Arrival:
    """An entry translated from another format. Fields with nothing to say are left out."""
    said = {name: value for name, value in fields.items() if value not in (None, "", [])}
    return entry_arrival(workspace, encode(said))


def debrief_arrival(workspace: Workspace, data: bytes, aside: bool = False) -> Arrival:
    """With `aside`, one that had already lost its path to another."""
    record, text = debrief_record(data), data.decode(errors="replace")
    if secrets := workspace.redactor.find(text):
        raise AgentGitError(
            f"line {secrets[0].line(text)} looks like a secret ({secrets[0].rule}), "
            "and a debrief is stored verbatim"
        )
    path = (
        conflict_path(record.field_text("path"), record.id) if aside else record.field_text("path")
    )
    return Arrival(record.id, DEBRIEFS, path, data, record.id)


class Intake:
    """Takes in batches of records. In a dry run it answers the same, and stores nothing."""

    def __init__(self, index: Index, dry_run: bool) -> None:
        self._index, self._workspace, self._dry_run = index, index.workspace, dry_run
        self._ids: set[str] = set()  # taken in by this run, which the index has not seen
        self._debrief_paths: set[str] = set()
        sql = "SELECT target FROM links WHERE rel = 'forgets'"
        self._forgotten = {key for (key,) in index.query(sql)}

    def imported_before(self, source: str) -> dict[str, str]:
        """The `import_key` of each item of a format that is here, and why not to import it again.

        Ids alone would not do: another clone may mask more, or have more commits to anchor in.
        """
        sql = """SELECT json_extract(CAST(data AS TEXT), '$.import_key'), id FROM entries
            WHERE stream = ? AND instr(data, ?)"""
        reasons: dict[str, str] = {}
        for key, record_id in self._index.query(sql, [JOURNALS, f'from":"{source}"'.encode()]):
            if reasons.get(key) != PRESENT:
                reasons[key] = FORGOTTEN if record_id in self._forgotten else PRESENT
        return reasons

    def store(self, arrivals: Sequence[Arrival]) -> list[str | None]:
        """For each record, why it was left out; None once it is stored and read back."""
        if self._dry_run:
            return self._choose(arrivals)
        purged: set[str] = set()  # by a tombstone that came while the import ran
        with self._workspace.store_lock:
            reasons = self._choose(arrivals)
            kept = [one for one, reason in zip(arrivals, reasons, strict=True) if not reason]
            for stream in STREAMS:
                if files := {one.path: one.data for one in kept if one.stream == stream}:
                    message = f"Import {len(files)} agent record{'s' * (len(files) != 1)}"
                    purged.update(append(self._workspace, stream, files, message))
        return [
            FORGOTTEN if a.path in purged else r for a, r in zip(arrivals, reasons, strict=True)
        ]

    def _choose(self, arrivals: Sequence[Arrival]) -> list[str | None]:
        ids = each({key for one in arrivals for key in (one.id, one.unmasked_id)})
        rows = self._index.query(f"SELECT id FROM entries WHERE id IN {EACH}", [ids])
        self._ids.update(key for (key,) in rows)
        if debriefs := {one.id: one for one in arrivals if one.stream == DEBRIEFS}:
            repo = self._workspace.repo
            here = Snapshot(repo, repo.resolve(LOCAL + DEBRIEFS))
            self._debrief_paths.update(here.blobs_at([one.path for one in debriefs.values()]))
            # A purged body is barred under any other times too.
            contents = {key: one.data for key, one in debriefs.items()}
            self._forgotten.update(purged_paths(self._workspace, DEBRIEFS, contents))
        return [self._admit(one) for one in arrivals]

    def _admit(self, arrival: Arrival) -> str | None:
        names = (arrival.id, arrival.unmasked_id)
        if not self._forgotten.isdisjoint(names):
            return FORGOTTEN
        if not self._ids.isdisjoint(names):
            return PRESENT
        if arrival.stream == DEBRIEFS:
            if arrival.path in self._debrief_paths:
                return COLLIDES
            self._debrief_paths.add(arrival.path)
        self._ids.add(arrival.id)
        return None

"""Forgetting records, and purging their bytes."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.hold_queries import blobs_of
from agentgit.index.index import Index
from agentgit.index.queries import find, matching_prefix, replacements
from agentgit.model.encoding import FORMAT_VERSION, encode, from_fields, journal_path
from agentgit.model.ids import RecordId, short_id
from agentgit.model.record import DebriefRecord, Json, Record, TombstoneRecord
from agentgit.model.times import now
from agentgit.store.durable_write import write_files
from agentgit.store.purge import purge_here, purge_remote
from agentgit.store.refs import JOURNALS, remotes_with_records
from agentgit.store.remote_sync import RemoteSync
from agentgit.store.tombstones import Tombstones, known_tombstones
from agentgit.workspace.workspace import Workspace

MAX_FORGOTTEN = 1000
_SHORTEST_PREFIX = 4


class Forgotten(NamedTuple):
    """What `forget` did, or in a dry run, would do."""

    ids: list[RecordId]
    tombstone: RecordId | None  # None if earlier ones say it all
    dry_run: bool
    purged: bool = False  # whether a purge did all that it can
    remote: str | None = None  # the one that a purge has cleared
    unreached: Sequence[str] = ()  # where the bytes may live on
    failures: Sequence[str] = ()  # what running it again could still do

    def as_json(self) -> Json:
        return {
            "ids": self.ids,
            "tombstone": self.tombstone,
            "remote": self.remote,
            "unreached": list(self.unreached),
            "failures": list(self.failures),
            "purged": self.purged,
            "dry_run": self.dry_run,
        }


def forget_records(
    index: Index,
    prefixes: Sequence[str],
    reason: str = "",
    purge: bool = False,
    remote: str | None = None,
    dry_run: bool = False,
) -> Forgotten:
    """Write a tombstone for the records whose ids start so. With `purge`, erase their bytes too."""
    workspace = index.workspace
    if not dry_run:
        workspace.require_writable()
    if len(prefixes) > MAX_FORGOTTEN:
        raise AgentGitError(f"that is over {MAX_FORGOTTEN} records; forget them in several goes")
    remote = workspace.choose_remote(remote) if purge else None
    known = known_tombstones(workspace)
    targets = dict(_find_target(index, known, prefix) for prefix in prefixes)
    already_named = known.purged if purge else known.forgotten
    new = [record for record in targets.values() if record and record.id not in already_named]
    tombstone = _make_tombstone(index, new, reason, purge) if new else None
    if tombstone and not dry_run:
        files = {journal_path(tombstone): encode(tombstone.fields)}
        write_files(workspace, JOURNALS, files, "Add an agent record: tombstone")
    result = Forgotten(list(targets), tombstone.id if tombstone else None, dry_run)
    if not purge:
        return result
    result = result._replace(unreached=_out_of_reach(index, result.ids, remote))
    return result if dry_run else _purge(workspace, remote, result)


def _find_target(index: Index, known: Tombstones, prefix: str) -> tuple[RecordId, Record | None]:
    """An id, and its record. A purged one has only its id, which serves to finish the purge."""
    start = prefix.strip().lower()
    if len(start) < _SHORTEST_PREFIX:
        raise AgentGitError(f"{prefix!r} is too short; give {_SHORTEST_PREFIX} or more of the id")
    purged = [purged_id for purged_id in known.purged if purged_id.startswith(start)]
    if len(purged) == 1 and not matching_prefix(index, prefix, hidden=True):
        return purged[0], None
    record = find(index, prefix, hidden=True)
    if isinstance(record, TombstoneRecord):
        raise AgentGitError(f"{record.short_id} is a tombstone, which stays; write the record anew")
    return record.id, record


def _make_tombstone(index: Index, records: list[Record], reason: str, purge: bool) -> Record:
    """It names no session or branch, since it is published even while those are held."""
    workspace = index.workspace
    ids = sorted(record.id for record in records)
    free_text = {"agent": workspace.writer.agent, "author": workspace.writer.author}
    if reason.strip():
        free_text["detail"] = reason.strip()
    verb = "Purge" if purge else "Forget"
    noun = "record" if len(ids) == 1 else "records"
    fields: Json = {
        **workspace.redactor.mask(free_text, []),
        "v": FORMAT_VERSION,
        "kind": "tombstone",
        "time": now(),
        "summary": f"{verb} {len(ids)} {noun}",
        "links": {"forgets": ids},
    }
    if purge:
        bodies = {record.content_sha256 for record in records if isinstance(record, DebriefRecord)}
        fields["purge"] = {"blobs": sorted(blobs_of(index, ids)), "bodies": sorted(bodies)}
    return from_fields(fields)


def _out_of_reach(index: Index, ids: list[RecordId], remote: str | None) -> list[str]:
    """The places, in words, where a purge cannot remove the records."""
    places = []
    if remote:
        places.append("other clones, until they fetch and run `git agent doctor --fix`")
        places.append(f"{remote}'s unreferenced objects, forks and backups; ask its host")
    for other in sorted(remotes_with_records(index.workspace.repo) - {remote}):
        places.append(f"the remote {other}; run this again with --remote {other}")
    # A successor may repeat the text whether or not its branch is merged, so raw links serve.
    for links in replacements(index, ids, ("supersedes",)).values():
        for link in links:
            places.append(f"{short_id(link.source)}, which supersedes it and may repeat it")
    places.append("exports, reports and anything else that quoted it")
    return places


def _purge(workspace: Workspace, remote: str | None, result: Forgotten) -> Forgotten:
    """Purge the remote and then this clone, even if the remote cannot be reached."""
    failures = []
    if remote:
        try:
            purge_remote(RemoteSync(workspace, remote))
            result = result._replace(remote=remote)
        except AgentGitError as error:
            cause, _, _remedy = str(error).partition("; ")
            failures.append(cause)
    failures += [f"the bytes remain in {place}" for place in purge_here(workspace)]
    return result._replace(purged=not failures, failures=failures)

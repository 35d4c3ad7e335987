"""Forgetting records, and purging their bytes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, find, matching_prefix, replacements
from agentgit.model.encoding import FORMAT_VERSION, encode, journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import Json, Record, make_record
from agentgit.model.times import now
from agentgit.store.append import append_new
from agentgit.store.exchange import Exchange
from agentgit.store.merge_fetched import known_tombstones
from agentgit.store.purge import purge_here, purge_remote
from agentgit.store.refs import JOURNALS, LOCAL
from agentgit.store.tombstones import Tombstones
from agentgit.workspace.workspace import Workspace

MAX_FORGOTTEN = 1000
_SHORTEST_PREFIX = 4


@dataclass
class Forgotten:
    ids: list[str]
    tombstone: str | None  # None if earlier ones say it all
    remote: str | None = None  # the one that a purge has cleared
    unreached: list[str] = field(default_factory=list)  # where the bytes may live on
    failures: list[str] = field(default_factory=list)  # what running it again could still do


def forget(
    index: Index,
    prefixes: Sequence[str],
    reason: str = "",
    purge: bool = False,
    remote: str | None = None,
    dry_run: bool = False,
) -> Forgotten:
    workspace = index.workspace
    if not dry_run:
        workspace.require_writable()
    if len(prefixes) > MAX_FORGOTTEN:
        raise AgentGitError(f"that is over {MAX_FORGOTTEN} records; forget them in several goes")
    remote = workspace.choose_remote(remote) if purge else None
    known = known_tombstones(workspace)
    targets = dict(_target(index, known, prefix) for prefix in prefixes)
    done = known.purged if purge else known.forgotten
    new = [record for record in targets.values() if record and record.id not in done]
    result = Forgotten(list(targets), None)
    if new:
        tombstone = _tombstone(index, new, reason, purge)
        result.tombstone = tombstone.id
        if not dry_run:
            files = {journal_path(tombstone): encode(tombstone.fields)}
            append_new(workspace, JOURNALS, files, "Add an agent record: tombstone")
    if purge:
        result.unreached = _out_of_reach(index, result.ids, remote)
        if not dry_run:
            _purge(workspace, remote, result)
    return result


def _target(index: Index, known: Tombstones, prefix: str) -> tuple[str, Record | None]:
    """A purged record is gone from the index, but its id still serves to finish the purge."""
    start = prefix.strip().lower()
    if len(start) < _SHORTEST_PREFIX:
        raise AgentGitError(f"{prefix!r} is too short; give {_SHORTEST_PREFIX} or more of the id")
    gone = [key for key in known.purged if key.startswith(start)]
    if len(gone) == 1 and not matching_prefix(index, prefix, hidden=True):
        return gone[0], None
    record = find(index, prefix, hidden=True)
    if record.kind == "tombstone":
        raise AgentGitError(f"{record.short_id} is a tombstone, which stays; write the record anew")
    return record.id, record


def _tombstone(index: Index, records: list[Record], reason: str, purge: bool) -> Record:
    """It names no session or branch, since it is published even while those are held."""
    workspace, ids = index.workspace, sorted(record.id for record in records)
    said = {"agent": workspace.writer.agent, "author": workspace.writer.author}
    said |= {"detail": reason.strip()} if reason.strip() else {}
    fields: Json = workspace.redactor.mask(said, [])
    fields |= {"v": FORMAT_VERSION, "kind": "tombstone", "time": now(), "links": {"forgets": ids}}
    fields["summary"] = f"{'Purge' if purge else 'Forget'} {len(ids)} record{'s' * (len(ids) != 1)}"
    if purge:
        blobs = index.query(f"SELECT blob FROM entries WHERE id IN {EACH}", [each(ids)])
        bodies = {
            record.field_text("content_sha256") for record in records if record.kind == "debrief"
        }
        fields["purge"] = {"blobs": sorted(blob for (blob,) in blobs), "bodies": sorted(bodies)}
    return make_record(record_id(encode(fields)), fields)


def _out_of_reach(index: Index, ids: list[str], remote: str | None) -> list[str]:
    places = []
    if remote:
        places.append("other clones, until they fetch and run `git agent doctor --fix`")
        places.append(f"{remote}'s unreferenced objects, forks and backups; ask its host")
    fetched = (ref for ref in index.refs if not ref.startswith(LOCAL))
    seen = {ref.split("/", 2)[2].rpartition("/")[0] for ref in fetched}
    for other in sorted(seen.intersection(index.workspace.repo.remotes()) - {remote}):
        places.append(f"the remote {other}; run this again with --remote {other}")
    for later in replacements(index, ids, ("supersedes",)).values():
        places += [f"{key[:10]}, which supersedes it and may repeat it" for key, _ in later]
    return [*places, "exports, reports and anything else that quoted it"]


def _purge(workspace: Workspace, remote: str | None, result: Forgotten) -> None:
    try:
        if remote:
            purge_remote(Exchange(workspace, remote))
            result.remote = remote
    except AgentGitError as error:
        result.failures.append(str(error).partition("; ")[0])
    result.failures += [f"the bytes remain in {place}" for place in purge_here(workspace)]

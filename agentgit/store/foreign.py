"""Records from elsewhere: finding those that this clone lacks, and making them ours."""

from collections.abc import Iterable, Iterator, Sequence

from agentgit.git.repo import Repo
from agentgit.model.debrief import conflict_path
from agentgit.model.encoding import MalformedRecordError
from agentgit.model.ids import RecordId, record_id
from agentgit.model.record import DebriefRecord, TombstoneRecord
from agentgit.store.append import purged_paths
from agentgit.store.durable_write import write_files
from agentgit.store.foreign_refs import ForeignTip
from agentgit.store.record_files import Incoming, read_contents, read_record
from agentgit.store.refs import DEBRIEFS, STREAMS, record_refs
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import known_tombstones
from agentgit.workspace.workspace import Workspace


def fetched_records(
    workspace: Workspace, tips: Iterable[ForeignTip], most: int | None = None
) -> Iterator[Incoming]:
    """The sound records of `tips` that the local refs lack; of each tip, only the `most` newest."""
    repo = workspace.repo
    refs = record_refs(repo)
    for remote, stream, commit in tips:
        files = sorted(Snapshot(repo, commit).beyond(Snapshot(repo, refs.local(stream))))
        if most and len(files) > most:
            workspace.warn(
                f"only {most} of the {len(files)} foreign {stream} from {remote} are shown; "
                f"run `git agent accept {remote}` or `git agent dismiss {remote}`"
            )
            files = files[-most:]
        contents = read_contents(repo, [blob for _, blob in files])
        for (path, _), data in zip(files, contents, strict=True):
            try:
                record = read_record(stream, path, data)
            except MalformedRecordError:
                continue
            record.foreign = remote
            is_debrief = stream == DEBRIEFS and isinstance(record, DebriefRecord)
            own_path = record.field_text("path") if is_debrief else path
            yield Incoming(stream, own_path, data or b"", record)


def not_ours(workspace: Workspace, incoming: Iterable[Incoming]) -> list[Incoming]:
    """Each of `incoming` once, but for those that this clone has, or that the team forgot."""
    distinct: dict[RecordId, Incoming] = {}
    for each in incoming:
        distinct.setdefault(each.record.id, each)
    if not distinct:
        return []
    repo = workspace.repo
    refs = record_refs(repo)
    forgotten = known_tombstones(workspace, refs).forgotten
    lacking = []
    for stream in STREAMS:
        found = [each for each in distinct.values() if each.stream == stream]
        for tip in refs.tips(stream):
            present = _present_ids(repo, Snapshot(repo, tip), found)
            found = [each for each in found if each.record.id not in present]
        if stream == DEBRIEFS:  # a purged one counts by its body
            purged = set(purged_paths(workspace, stream, {e.record.id: e.data for e in found}))
            found = [each for each in found if each.record.id not in purged]
        lacking += found
    return [
        each
        for each in lacking
        if each.record.id not in forgotten or isinstance(each.record, TombstoneRecord)
    ]


def adopt(workspace: Workspace, incoming: Sequence[Incoming]) -> list[Incoming]:
    """Append records to the local refs, byte for byte. Returns those that were new.

    Only the files are taken. A stranger's commits and manifest never enter our history.
    """
    repo = workspace.repo
    with workspace.store_lock:
        new = not_ours(workspace, incoming)
        for stream in STREAMS:
            added = [each for each in new if each.stream == stream]
            if not added:
                continue
            ours = Snapshot(repo, record_refs(repo).local(stream))
            taken = ours.blobs_at(each.path for each in added) if stream == DEBRIEFS else {}
            files: dict[str, bytes] = {}
            for each in added:
                path = each.path
                if path in taken or path in files:
                    path = conflict_path(path, each.record.id)
                files[path] = each.data
            write_files(workspace, stream, files, "Add agent records from elsewhere")
    return new


def _present_ids(repo: Repo, snapshot: Snapshot, incoming: list[Incoming]) -> set[RecordId]:
    """The ids of whatever `snapshot` holds where one of `incoming` would lie."""
    paths = [each.path for each in incoming]
    paths += [conflict_path(e.path, e.record.id) for e in incoming if e.stream == DEBRIEFS]
    blobs = list(snapshot.blobs_at(paths).values())
    return {record_id(data) for data in read_contents(repo, blobs) if data}

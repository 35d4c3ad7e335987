"""Compares the local refs with the backup of unpublished records, and mends each from the other."""

import hashlib
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.broken_refs import broken_refs, dangling_commits, drop_broken_ref, is_whole
from agentgit.git.command import GitError
from agentgit.git.move_refs import drop_refs, move_ref
from agentgit.git.repo import Repo
from agentgit.git.write_commits import write_commit
from agentgit.model.debrief import conflict_path
from agentgit.model.encoding import MalformedRecordError
from agentgit.model.ids import CommitId
from agentgit.model.record import DebriefRecord, Record, TombstoneRecord
from agentgit.store.backup import Backup
from agentgit.store.manifest import read_manifest
from agentgit.store.record_files import read_contents, read_record
from agentgit.store.refs import (
    JOURNALS,
    LOCAL,
    OUR_FOLDERS,
    STREAMS,
    RecordRefs,
    is_records_ref,
    record_refs,
)
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import Tombstones
from agentgit.store.union import additions, commit_for_this_clone
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import identity

MAX_COPIED = 50_000  # records that are taken into the backup from a ref, at one time
_MAX_ATTEMPTS = 20


class _Copy(NamedTuple):
    """A record, with the path and bytes that it was stored under."""

    path: str
    data: bytes
    record: Record


def recover(workspace: Workspace) -> RecordRefs:
    """Delete broken refs, restore erased records, and leave just the unpublished in the backup."""
    with workspace.store_lock:
        _drop_broken_refs(workspace)
        refs = record_refs(workspace.repo)
        for stream in STREAMS:  # journals first, since their tombstones rule both
            for _ in range(_MAX_ATTEMPTS):
                if _reconcile(workspace, stream, refs):
                    break
                refs = record_refs(workspace.repo)
            else:
                raise AgentGitError(f"{LOCAL}{stream} keeps moving; try again")
    return refs


def rebuild_incomplete_refs(workspace: Workspace) -> bool:
    """Build anew each local ref that has lost unpublished objects. Returns whether any had."""
    repo = workspace.repo
    rebuilt = False
    with workspace.store_lock:
        repo.close_reader()
        refs = recover(workspace) if record_refs(repo).any_broken else record_refs(repo)
        for stream in STREAMS:
            tip = refs.local(stream)
            views = _published(workspace, stream, refs)
            if tip and not is_whole(repo, [tip], views[0].commit if views else None):
                _rebuild(workspace, stream, tip, views[0] if views else Snapshot(repo, None))
                rebuilt = True
        if rebuilt:
            recover(workspace)
    return rebuilt


def _rebuild(workspace: Workspace, stream: str, tip: CommitId, base: Snapshot) -> None:
    """Put what can be read of `tip` on `base`. The backup then gives the rest."""
    repo = workspace.repo
    try:
        readable = additions(stream, Snapshot(repo, tip), base, Tombstones(repo, []))
    except GitError:  # even its top folder is gone
        readable = []
        if not Backup(workspace, stream).matches(tip):
            _salvage(workspace, stream)
    if readable or base.commit:
        move_ref(repo, LOCAL + stream, commit_for_this_clone(base, readable), tip)
    else:
        drop_refs(repo, {LOCAL + stream: tip})


def broken_record_refs(repo: Repo) -> dict[str, str | None]:
    """As `broken_refs`, for the refs that agentgit keeps."""
    found = broken_refs(repo, OUR_FOLDERS)
    return {ref: missing for ref, missing in found.items() if is_records_ref(ref)}


def _drop_broken_refs(workspace: Workspace) -> None:
    repo = workspace.repo
    for ref, missing in broken_record_refs(repo).items():
        drop_broken_ref(repo, ref, missing)
        stream = ref.removeprefix(LOCAL)
        if stream not in STREAMS:
            continue  # a view of a remote, which the next fetch brings again
        workspace.warn(f"{ref} named a commit that is gone, and is rebuilt")
        checked = Backup(workspace, stream).checked_tip()
        if not checked or missing not in (checked, None):
            _salvage(workspace, stream)


def _salvage(workspace: Workspace, stream: str) -> None:
    """Back up what the lost commit's ancestors hold. Git no longer knows which commits they are."""
    repo = workspace.repo
    views = _published(workspace, stream, record_refs(repo))
    committer = f"\ncommitter {identity(repo, 'committer')} ".encode()
    for commit in dangling_commits(repo):
        is_own = committer in (repo.reader.raw_commit(commit) or b"")
        if is_own and read_manifest(repo, commit) and repo.reader.ids([f"{commit}^{{tree}}"])[0]:
            base = views[0] if views else Snapshot(repo, None)
            copies = _copies_beyond(workspace, stream, Snapshot(repo, commit), base, [])
            Backup(workspace, stream).add({copy.path: copy.data for copy in copies}, None)
    workspace.warn(
        f"the last commit of {LOCAL}{stream} had no backup: "
        "if it added records that were never published, they could not be saved"
    )


def _reconcile(workspace: Workspace, stream: str, refs: RecordRefs) -> bool:
    """Mend one stream, and update `refs`. False means that they were out of date."""
    repo = workspace.repo
    backup = Backup(workspace, stream)
    local = Snapshot(repo, refs.local(stream))
    views = _published(workspace, stream, refs)
    stored = backup.read()
    saved = _sound(stream, stored)
    if len(saved) < len(stored):
        workspace.warn(f"{len(stored) - len(saved)} record(s) in {backup.path} were damaged")
    unsaved = []
    if repo.root:  # what was pushed into a bare repository is published
        base = views[0] if views else _last_checked(repo, backup)
        unsaved = _copies_beyond(workspace, stream, local, base, saved)
    copies = _unpurged(repo, refs, [*saved, *unsaved])
    for view in views:
        copies = _absent_from(view, copies)
    tip = local.commit
    if erased := _absent_from(local, copies):
        tip = _commit_with(stream, local, erased)
        if not move_ref(repo, LOCAL + stream, tip, local.commit):
            return False
        refs[LOCAL + stream] = tip
        workspace.warn(
            f"restored {len(erased)} unpublished record(s) that had gone from {LOCAL}{stream}"
        )
    files = [(copy.path, copy.data) for copy in copies]
    if files != stored or not backup.matches(tip):
        backup.replace(files, tip)
    return True


def _published(workspace: Workspace, stream: str, refs: RecordRefs) -> list[Snapshot]:
    """The team's remote as it was last seen, or every remote if none is chosen."""
    chosen = {workspace.remote, workspace.repo.setting("agent.remote")} - {None, ""}
    tips = refs.fetched(stream)
    if chosen:
        endings = tuple(f"/{name}/{stream}" for name in chosen)
        tips = {ref: tip for ref, tip in tips.items() if ref.endswith(endings)}
    # Agentgit's own view sorts last, and is usually the later.
    newest_first = dict.fromkeys(tips[ref] for ref in sorted(tips, reverse=True))
    return [Snapshot(workspace.repo, tip) for tip in newest_first]


def _last_checked(repo: Repo, backup: Backup) -> Snapshot:
    checked = backup.checked_tip()
    is_readable = checked and repo.reader.ids([f"{checked}^{{tree}}"])[0]
    return Snapshot(repo, checked if is_readable else None)


def _copies_beyond(
    workspace: Workspace, stream: str, source: Snapshot, base: Snapshot, saved: list[_Copy]
) -> list[_Copy]:
    """The records of `source` that `base` lacks. It warns of lost ones that are not `saved`."""
    lacking = (file for batch in source.batches_beyond(base) for file in batch)
    files = list(islice(lacking, MAX_COPIED))
    if next(lacking, None):
        workspace.warn(
            f"over {MAX_COPIED:,} records are unpublished, and only that many have a backup; "
            "run `git agent push`"
        )
    contents = list(read_contents(workspace.repo, [blob for _, blob in files]))
    paths = [path for path, _ in files]
    for (path, blob), data in zip(files, contents, strict=True):
        is_missing = data is None and not workspace.repo.reader.ids([blob])[0]
        if is_missing and not any(copy.path.startswith(path) for copy in saved):
            workspace.warn(f"{stream}:{path} is gone from git's objects, and could not be saved")
    return _sound(stream, zip(paths, contents, strict=True))


def _sound(stream: str, files: Iterable[tuple[str, bytes | None]]) -> list[_Copy]:
    copies = []
    for path, data in files:
        try:
            copies.append(_Copy(path, data or b"", read_record(stream, path, data)))
        except MalformedRecordError:
            continue
    return copies


def _unpurged(repo: Repo, refs: RecordRefs, copies: list[_Copy]) -> list[_Copy]:
    """Each record once, without those that a tombstone purges, even one that was erased too."""
    if not copies:
        return []
    tombstones = Tombstones(repo, refs.tips(JOURNALS))
    for copy in copies:
        if isinstance(copy.record, TombstoneRecord) and copy.record.is_purge:
            tombstones.purged.update(copy.record.forgets)
    kept = {copy.record.id: copy for copy in copies if not tombstones.is_purged(copy.record)}
    return list(kept.values())


def _absent_from(snapshot: Snapshot, copies: list[_Copy]) -> list[_Copy]:
    blobs = snapshot.blobs_at(path for copy in copies for path in _possible_paths(copy))
    absent = []
    for copy in copies:
        there = [blobs[path] for path in _possible_paths(copy) if path in blobs]
        if not any(_is_blob_of(copy.data, blob) for blob in there):
            absent.append(copy)
    return absent


def _possible_paths(copy: _Copy) -> list[str]:
    if isinstance(copy.record, DebriefRecord):
        return [copy.record.path, conflict_path(copy.record.path, copy.record.id)]
    return [copy.path]


def _is_blob_of(data: bytes, blob: str) -> bool:
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == blob


def _commit_with(stream: str, base: Snapshot, copies: list[_Copy]) -> CommitId:
    """A commit on `base` that adds `copies`, by the rules of any merge."""
    repo = base.repo
    files = {_possible_paths(copy)[-1]: copy.data for copy in copies}  # these never collide
    source = write_commit(repo, None, files, "Restore agent records", identity(repo, "committer"))
    added = additions(stream, Snapshot(repo, source), base, Tombstones(repo, []))
    return commit_for_this_clone(base, added)

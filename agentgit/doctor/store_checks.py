"""Checks the refs, the records on them, and the index."""

import os
from collections.abc import Iterator
from functools import partial

from agentgit.doctor.finding import ERROR, WARNING, Finding, first_few
from agentgit.git.broken_refs import is_whole
from agentgit.git.command import GitError
from agentgit.git.erase_objects import blobs_in_history
from agentgit.git.move_refs import drop_refs
from agentgit.git.objects import missing_objects
from agentgit.git.ref_locks import abandoned_ref_locks
from agentgit.git.repo import Repo
from agentgit.index.index import Index
from agentgit.index.integrity import find_index_damage
from agentgit.model.encoding import FORMAT_VERSION
from agentgit.model.ids import short_id
from agentgit.model.record import Record
from agentgit.store.purge import purge_here, purged_blobs_on_disk
from agentgit.store.record_files import read_files
from agentgit.store.recovery import broken_record_refs
from agentgit.store.refs import (
    LOCAL,
    OUR_FOLDERS,
    PRIVATE,
    STREAMS,
    TRACKING,
    RecordRefs,
    is_foreign_ref,
    record_refs,
)
from agentgit.store.repair import damaged_objects, restore_objects
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import known_tombstones
from agentgit.system.files import remove
from agentgit.workspace.workspace import Workspace

_MOST_FILES_LISTED = 100
_MAX_PATH_SHOWN = 300


def check_objects(workspace: Workspace) -> Iterator[Finding]:
    """Every git object that the records' refs reach must be here, and match its hash."""
    repo = workspace.repo
    refs = record_refs(repo)
    if broken := broken_record_refs(repo):
        problem = f"git cannot fetch while these name a missing commit: {first_few(sorted(broken))}"
    elif damaged := damaged_objects(repo, refs):
        problem = f"objects of the records are damaged: {first_few(sorted(damaged))}"
    elif not is_whole(repo, set(refs.values())):
        problem = f"objects of the records are missing: {_missing_objects_named(repo, refs)}"
    else:
        return
    remedy = "run `git agent doctor --fix` to restore them from the remote and the backup"
    yield Finding(ERROR, problem, remedy, partial(restore_objects, workspace))


def _missing_objects_named(repo: Repo, refs: RecordRefs) -> str:
    try:
        return first_few(missing_objects(repo, *set(refs.values())))
    except GitError:
        return "a commit in their history"


def check_refs(workspace: Workspace) -> Iterator[Finding]:
    """Each ref of the records must be free to move, and name a commit with a sound manifest."""
    repo = workspace.repo
    for lock in abandoned_ref_locks(repo, OUR_FOLDERS):
        unlock = partial(remove, os.path.join(repo.common_dir, lock))
        yield Finding(ERROR, f"a killed git left {lock}", fix=unlock)
    refs_to_commits = record_refs(repo)
    broken = broken_record_refs(repo)  # `check_objects` tells of these
    for ref, object_id in repo.refs(LOCAL, TRACKING, PRIVATE).items():
        if ref.rpartition("/")[2] not in STREAMS or ref in refs_to_commits or ref in broken:
            continue
        if is_foreign_ref(repo, ref):  # `record_refs` leaves it out, whatever it names
            continue
        if ref.startswith(LOCAL):
            drop = partial(drop_refs, repo, {ref: object_id})
            yield Finding(ERROR, f"{ref} names {object_id}, which is not a commit", fix=drop)
        else:
            remedy = "delete that ref on the remote, then run `git agent push`"
            yield Finding(WARNING, f"{ref} is not a commit, and is passed over", remedy)
    one_ref_of_each_commit = {commit: ref for ref, commit in refs_to_commits.items()}
    for commit, ref in one_ref_of_each_commit.items():
        yield from _check_manifest(ref, Snapshot(repo, commit))


def _check_manifest(ref: str, snapshot: Snapshot) -> Iterator[Finding]:
    if snapshot.damaged:
        yield Finding(WARNING, f"the manifest of {ref} is damaged", "run `git agent push`")
    if snapshot.sealed_outside_history():
        problem = f"{ref} names sealed records that are not in its history"
        yield Finding(WARNING, problem, "run `git agent sync`")
    if snapshot.manifest.min_writer > FORMAT_VERSION:
        yield Finding(ERROR, f"only a newer agentgit can publish to {ref}", "upgrade agentgit")


def check_records(workspace: Workspace) -> Iterator[Finding]:
    """Every file on every ref must be a record that hashes to its own name."""
    reasons = _malformed_files(workspace.repo)
    remedy = "it does no harm; to clear it, delete it with a commit on the remote's ref"
    for name, reason in list(reasons.items())[:_MOST_FILES_LISTED]:
        yield Finding(WARNING, f"{name[:_MAX_PATH_SHOWN]} is skipped: {reason}", remedy)
    if len(reasons) > _MOST_FILES_LISTED:
        unlisted = len(reasons) - _MOST_FILES_LISTED
        yield Finding(WARNING, f"{unlisted} more files are skipped", remedy)


def _malformed_files(repo: Repo) -> dict[str, str]:
    """Returns why the store refuses each file that it does, by `STREAM:PATH`."""
    refs = record_refs(repo)
    reasons: dict[str, str] = {}
    for stream in STREAMS:
        local = Snapshot(repo, refs.local(stream))
        reasons |= _malformed_files_beyond(stream, local, Snapshot(repo, None))
        for commit in refs.fetched_tips(stream):
            if commit != local.commit:
                reasons |= _malformed_files_beyond(stream, Snapshot(repo, commit), local)
    return reasons


def _malformed_files_beyond(stream: str, snapshot: Snapshot, checked: Snapshot) -> dict[str, str]:
    reasons = {}
    for files in snapshot.batches_beyond(checked):
        for path, _, record_or_error in read_files(snapshot.repo, stream, files):
            if not isinstance(record_or_error, Record):
                reasons[f"{stream}:{path}"] = str(record_or_error)
    return reasons


def check_purges(workspace: Workspace) -> Iterator[Finding]:
    """A record that any clone has purged must be gone from this disk, and from the remote."""
    blobs = purged_blobs_on_disk(workspace)
    if not blobs:
        return
    purge = partial(purge_here, workspace)
    yield Finding(ERROR, "purged records are still on this disk", fix=purge)
    refs = record_refs(workspace.repo)
    fetched = {commit for ref, commit in refs.items() if not ref.startswith(LOCAL)}
    if fetched and blobs_in_history(workspace.repo, blobs, *fetched):
        any_purged = short_id(min(known_tombstones(workspace).purged))
        problem = "a remote held purged records when it was last seen"
        yield Finding(WARNING, problem, f"run `git agent forget --purge {any_purged}`")


def check_index(workspace: Workspace) -> Iterator[Finding]:
    """The index must hold a true copy of every record that it has loaded."""
    if damage := find_index_damage(workspace):
        rebuild = partial(_rebuild_index, workspace)
        yield Finding(ERROR, f"the index is damaged: {damage}", fix=rebuild)


def _rebuild_index(workspace: Workspace) -> None:
    workspace.drop_derived()
    Index(workspace)

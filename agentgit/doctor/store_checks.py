"""Checks of the refs, the records on them, and the index."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from glob import glob
from urllib.parse import quote

from agentgit.doctor.finding import ERROR, WARNING, Finding, some
from agentgit.git.erase_objects import reached
from agentgit.git.objects import missing_objects
from agentgit.git.write_commits import drop_refs
from agentgit.index.index import Index
from agentgit.model.encoding import FORMAT_VERSION
from agentgit.model.ids import record_id
from agentgit.model.record import Record
from agentgit.store.merge_fetched import known_tombstones, record_refs
from agentgit.store.purge import condemned_blobs, purge_here
from agentgit.store.refs import LOCAL, PRIVATE, STREAMS, TRACKING
from agentgit.store.repair import damaged_objects, restore_objects
from agentgit.store.snapshot import Snapshot
from agentgit.store.union import read_files
from agentgit.system.files import remove
from agentgit.workspace.workspace import Workspace

_OLD_LOCK_S = 10
_MOST_LISTED = 100


def check_refs(workspace: Workspace) -> Iterator[Finding]:
    repo = workspace.repo
    for lock in glob("refs/agent*/**/*.lock", root_dir=repo.common_dir, recursive=True):
        path = os.path.join(repo.common_dir, lock)
        if time.time() - os.stat(path).st_mtime > _OLD_LOCK_S:
            yield Finding(ERROR, f"a killed git left {lock}", mend=partial(remove, path))
    refs = record_refs(repo)
    for ref, oid in repo.refs(LOCAL, TRACKING, PRIVATE).items():
        if ref.rpartition("/")[2] not in STREAMS or ref in refs:
            continue
        if ref.startswith(LOCAL):
            drop = partial(drop_refs, repo, {ref: oid})
            yield Finding(ERROR, f"{ref} names {oid}, which is not a commit", mend=drop)
        else:
            remedy = "delete that ref on the remote, then run `git agent push`"
            yield Finding(WARNING, f"{ref} is not a commit, and is passed over", remedy)
    one_for_each_tip = {tip: ref for ref, tip in refs.items()}
    for tip, ref in one_for_each_tip.items():
        yield from _check_manifest(ref, Snapshot(repo, tip))


def _check_manifest(ref: str, snapshot: Snapshot) -> Iterator[Finding]:
    if snapshot.damaged:
        yield Finding(WARNING, f"the manifest of {ref} is damaged", "run `git agent push`")
    if snapshot.strays(Snapshot(snapshot.repo, None)):
        problem = f"{ref} names sealed records that are not in its history"
        yield Finding(WARNING, problem, "run `git agent sync`")
    if snapshot.manifest["min_writer"] > FORMAT_VERSION:
        yield Finding(ERROR, f"only a newer agentgit can publish to {ref}", "upgrade agentgit")


def check_objects(workspace: Workspace) -> Iterator[Finding]:
    repo, refs = workspace.repo, record_refs(workspace.repo)
    damaged = damaged_objects(repo, refs)
    tips = set(refs.values())
    lost = sorted(damaged) or (missing_objects(repo, *tips) if tips else [])
    if lost:
        problem = f"objects of the records are {'damaged' if damaged else 'missing'}: {some(lost)}"
        remedy = "run `git agent doctor --fix` to fetch them again, or copy them from a backup"
        yield Finding(ERROR, problem, remedy, partial(restore_objects, workspace))


def check_records(workspace: Workspace) -> Iterator[Finding]:
    """Every file on every ref must be a record that hashes to its own name."""
    repo, refs = workspace.repo, record_refs(workspace.repo)
    unsound: dict[str, str] = {}
    for stream in STREAMS:
        local, nothing = Snapshot(repo, refs.get(LOCAL + stream)), Snapshot(repo, None)
        fetched = {tip for ref, tip in refs.items() if ref.endswith(f"/{stream}")} - {local.commit}
        for snapshot, seen in [(local, nothing), *((Snapshot(repo, t), local) for t in fetched)]:
            for files in snapshot.batches_beyond(seen):
                for path, _, found in read_files(repo, stream, files):
                    if not isinstance(found, Record):
                        unsound[f"{stream}:{path}"] = str(found)
    remedy = "it does no harm; to clear it, delete it with a commit on the remote's ref"
    for path in list(unsound)[:_MOST_LISTED]:
        yield Finding(WARNING, f"{path[:300]} is skipped: {unsound[path]}", remedy)
    if len(unsound) > _MOST_LISTED:
        yield Finding(WARNING, f"{len(unsound) - _MOST_LISTED} more files are skipped", remedy)


def check_purges(workspace: Workspace) -> Iterator[Finding]:
    repo = workspace.repo
    if not (blobs := condemned_blobs(workspace)):
        return
    yield Finding(
        ERROR, "purged records are still on this disk", mend=lambda: purge_here(workspace)
    )
    views = {t for ref, t in record_refs(repo).items() if not ref.startswith(LOCAL)}
    if views and reached(repo, blobs, *views):
        any_purged = min(known_tombstones(workspace).purged)[:10]
        problem = "a remote held purged records when it was last seen"
        yield Finding(WARNING, problem, f"run `git agent forget --purge {any_purged}`")


def check_index(workspace: Workspace) -> Iterator[Finding]:
    """The index is read as it lies: opening it in the usual way would mend it unseen."""

    def rebuild() -> None:
        workspace.drop_derived()
        Index(workspace)

    path = workspace.shared_file("index.sqlite")
    try:
        problem = _index_problem(workspace, path) if os.path.exists(path) else None
    except (sqlite3.DatabaseError, TypeError, ValueError) as error:
        problem = str(error)
    if problem:
        yield Finding(ERROR, f"the index is damaged: {problem}", mend=rebuild)


def _index_problem(workspace: Workspace, path: str) -> str | None:
    with closing(
        sqlite3.connect(f"file:{quote(os.fsencode(path))}?mode=ro", timeout=600, uri=True)
    ) as db:
        if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            return str(verdict).splitlines()[-1]
        for key, data in db.execute("SELECT id, data FROM entries"):
            if record_id(data) != key:
                return f"its copy of {key[:10]} does not match that hash"
        meta = dict(db.execute("SELECT name, value FROM meta"))
        for stream, commits in json.loads(meta.get("sources", "{}")).items():
            if len(commits) == 1 and workspace.repo.resolve(commits[0]):
                files = {blob for _, blob in Snapshot(workspace.repo, commits[0]).files()}
                rows = db.execute("SELECT blob FROM entries WHERE stream = ?", (stream,))
                files.difference_update(blob for (blob,) in rows)
                skipped = db.execute("SELECT count(*) FROM skipped WHERE stream = ?", (stream,))
                if len(files) > skipped.fetchone()[0]:
                    return f"it lacks some of the {stream}"
    return None

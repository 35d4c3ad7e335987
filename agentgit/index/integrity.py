"""Checks the index file as it lies. Opening it in the usual way would repair it unseen."""

import json
import os
import sqlite3
from contextlib import closing
from urllib.parse import quote

from agentgit.git.repo import Repo
from agentgit.index.building import INDEX_FILE, PATIENCE_S
from agentgit.index.schema import DERIVED, VERSION
from agentgit.model.ids import CommitId, record_id, short_id
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.workspace import Workspace


def find_index_damage(workspace: Workspace) -> str | None:
    """Returns the first thing that is wrong with the index, or None if it is sound or absent."""
    path = workspace.shared_file(INDEX_FILE)
    if not os.path.exists(path):
        return None
    address = f"file:{quote(os.fsencode(path))}?mode=ro"
    try:
        with closing(sqlite3.connect(address, timeout=PATIENCE_S, uri=True)) as db:
            if db.execute("PRAGMA user_version").fetchone() != (VERSION,):
                return None  # another release wrote it, and the next question builds it anew
            return _damaged_page(db) or _altered_record(db) or _missing_records(db, workspace.repo)
    except (sqlite3.DatabaseError, TypeError, ValueError) as error:
        return str(error)


def _damaged_page(db: sqlite3.Connection) -> str | None:
    (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    return None if verdict == "ok" else str(verdict).splitlines()[-1]


def _altered_record(db: sqlite3.Connection) -> str | None:
    for stored_id, data in db.execute("SELECT id, data FROM entries WHERE origin != ?", [DERIVED]):
        if record_id(data) != stored_id:
            return f"its copy of {short_id(stored_id)} does not match that hash"
    return None


def _missing_records(db: sqlite3.Connection, repo: Repo) -> str | None:
    row = db.execute("SELECT value FROM meta WHERE name = 'sources'").fetchone()
    commits_by_stream = json.loads(row[0]) if row else {}
    for stream, commits in commits_by_stream.items():
        if len(commits) == 1 and _lacks_files_of(db, repo, stream, CommitId(commits[0])):
            return f"it lacks some of the {stream}"
    return None


def _lacks_files_of(db: sqlite3.Connection, repo: Repo, stream: str, commit: CommitId) -> bool:
    """Tells whether the commit has a file that was neither indexed nor skipped."""
    if not repo.resolve(commit):
        return False
    blobs = {blob for _, blob in Snapshot(repo, commit).files()}
    indexed = db.execute("SELECT blob FROM entries WHERE stream = ?", [stream])
    blobs.difference_update(blob for (blob,) in indexed)
    (skipped,) = db.execute("SELECT count(*) FROM skipped WHERE stream = ?", [stream]).fetchone()
    return len(blobs) > int(skipped)

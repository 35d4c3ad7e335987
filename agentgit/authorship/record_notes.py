"""Turns the notes of commits into `change` records: each exactly once, whenever it is killed.

A note's records are saved beside it before they are stored, and the note is deleted last. So a
second try stores the same bytes, which the store holds only once. The first line of that file is
the state in which they leave their session.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from agentgit.authorship.change_records import change_contents
from agentgit.authorship.commit_drafts import CommitContext, CommitNote, DamagedNoteError, read_note
from agentgit.authorship.commit_notes import FOLDER, NOTE, RECORDS, WARNINGS, waiting_files
from agentgit.authorship.written_lines import anchors_of_files
from agentgit.errors import AgentGitError
from agentgit.git.committed_attributes import hand_written_in
from agentgit.git.fork_point import ForkPointSearch
from agentgit.git.raw_diff import ChangedFile, changed_between
from agentgit.git.repo import Repo
from agentgit.git.whole_file_patch import read_patch
from agentgit.git.worktree_state import is_new_commit
from agentgit.model.encoding import decode, encode, journal_path
from agentgit.model.ids import BlobId, CommitId
from agentgit.model.record import Json, Record
from agentgit.model.times import record_time
from agentgit.store.append import append
from agentgit.store.entries import Checkout, compose_entries, note_masked_branch
from agentgit.store.refs import JOURNALS
from agentgit.system.durable_files import replace_durably
from agentgit.system.files import remove, remove_tree, write_atomically
from agentgit.system.locks import Lock
from agentgit.workspace.config import Section
from agentgit.workspace.redact_settings import configured_redactor
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

# It stands in for the private folders of worktrees that are gone, while they have notes.
_REMOVED_WORKTREES = "removed"


def record_all_notes(workspace: Workspace) -> None:
    """Also passes on the warnings that the background job has left."""
    with notes_lock(workspace):
        for path in waiting_files(workspace, WARNINGS):
            with open(path, encoding="utf-8", errors="replace") as file:
                for warning in file.read().splitlines():
                    workspace.warn(warning)
            remove(path)
        for path in waiting_files(workspace, NOTE):
            try:
                record_note(workspace, path)
            except (AgentGitError, OSError) as error:  # one note must not hold up the others
                workspace.warn(f"the agent's commit in {path} is not credited yet: {error}")


def notes_lock(workspace: Workspace) -> Lock:
    return Lock(workspace.shared_file("commits.lock"))


def record_note(workspace: Workspace, path: str) -> None:
    """Stores a note's records and deletes it. Hold `notes_lock`."""
    saved = path.removesuffix(NOTE) + RECORDS
    try:
        note = read_note(path)
        with _as_committer(workspace, note.context):
            if os.path.exists(saved):
                _resume(workspace, note, saved)
            elif len(note.parents) < 2 and is_new_commit(note.how):
                _record(workspace, note, path, saved)
    except DamagedNoteError:
        workspace.warn("the note of an agent's commit was damaged, so its lines are not credited")
    remove(path)
    if not waiting_files(workspace, NOTE):
        for leftover in waiting_files(workspace, RECORDS):
            remove(leftover)
        remove_tree(workspace.shared_file(FOLDER, _REMOVED_WORKTREES))


def leave_warnings(workspace: Workspace, path: str) -> None:
    """Keeps the warnings about a note for the next question, since nobody hears a job's."""
    if workspace.warnings:
        text = "\n".join(workspace.warnings).encode(errors="replace")
        write_atomically(path.removesuffix(NOTE) + WARNINGS, text)
        workspace.warnings.clear()


def _record(workspace: Workspace, note: CommitNote, path: str, saved: str) -> None:
    context = note.context
    anchors = [] if context.is_watched else _anchors(workspace, note, path)
    time = record_time(context.time_ns)
    contents = change_contents(anchors, {"commit": note.commit, "time": time})
    checkout = _checkout(workspace, note)
    with workspace.store_lock:
        session = _session(workspace, context)
        session.open(time)
        records = compose_entries(workspace, session, contents, checkout)
        note_masked_branch(workspace, records, context.branch)
        state = f"{json.dumps(session.state_as_json())}\n".encode()
        replace_durably(saved, [state, *(encode(record.fields) for record in records)])
        session.save()
        _store(workspace, records)


def _resume(workspace: Workspace, note: CommitNote, saved: str) -> None:
    """Does what is left of `_record`, after it was killed or failed to store."""
    with open(saved, "rb") as file:
        state = json.loads(file.readline())
        records = [decode(line) for line in file]
    with workspace.store_lock:
        session = _session(workspace, note.context)
        if session.stamp().get("prev") == records[0].fields.get("prev"):  # it was not advanced
            session.restore(state)
            session.save()
        _store(workspace, records)


def _store(workspace: Workspace, records: list[Record]) -> None:
    files = {journal_path(record): encode(record.fields) for record in records}
    append(workspace, JOURNALS, files, "Add an agent record: change")


@contextmanager
def _as_committer(workspace: Workspace, context: CommitContext) -> Iterator[None]:
    """Takes the writer and the rules for secrets from the note, and not from whoever is asking."""
    own_writer = workspace.writer
    config = Section({"redact": context.redact}, {}, workspace.warn)
    workspace.redactor = configured_redactor(workspace.repo, config)
    workspace.writer = Writer(*context.writer)
    try:
        yield
    finally:
        workspace.writer = own_writer
        del workspace.redactor


def _session(workspace: Workspace, context: CommitContext) -> Session:
    git_dir = os.path.join(workspace.repo.common_dir, context.worktree)
    folder = os.path.join(git_dir, "agentgit")
    if not os.path.isdir(folder):
        folder = workspace.shared_file(FOLDER, _REMOVED_WORKTREES, context.worktree)
    return Session(workspace, folder, context.session_state)


def _anchors(workspace: Workspace, note: CommitNote, path: str) -> list[Json]:
    """Reads the change from git, or from the note if `git gc` has taken either of its ends."""
    repo = workspace.repo
    old = note.context.old_head
    if note.parents and not note.how.startswith("commit (amend):"):
        old = note.parents[0]  # the same, unless another post-commit hook has moved HEAD
    present = repo.reader.commits_among([note.commit, old, *note.parents])
    if present >= {old, note.commit}:
        files = changed_between(repo, old, note.commit)
        blobs: dict[BlobId, bytes] = {}
    else:
        files, blobs = _noted_change(note, path)
    base = next((each for each in (old, *note.parents) if each in present), None)
    changed = {file.path: blobs[file.blob] for file in files if file.blob in blobs}
    nearest = note.commit if note.commit in present else base or "HEAD"
    wanted = hand_written_in(repo, nearest, [file.path for file in files], changed)
    return anchors_of_files(workspace, files, set(wanted), base, blobs)


def _noted_change(note: CommitNote, path: str) -> tuple[list[ChangedFile], dict[BlobId, bytes]]:
    with open(path, "rb") as file:
        file.seek(note.patch_offset)
        patch = file.read()
    try:
        return read_patch(patch)
    except (ValueError, IndexError, StopIteration):
        raise DamagedNoteError from None


def _checkout(workspace: Workspace, note: CommitNote) -> Checkout:
    parent = next(iter(note.parents), None)
    return Checkout(parent, note.context.branch, _fork_point(workspace.repo, note, parent))


def _fork_point(repo: Repo, note: CommitNote, parent: CommitId | None) -> CommitId | None:
    """Where the commit's branch had left the trunk, as the trunk then stood."""
    tips = note.context.trunk_tips
    if note.context.is_on_trunk:
        return None
    if repo.reader.commits_among([note.commit]):
        return ForkPointSearch(repo, note.commit, tips).result()
    if not parent or any(repo.is_ancestor(parent, tip) for tip in tips):
        return parent
    return ForkPointSearch(repo, parent, tips).result()

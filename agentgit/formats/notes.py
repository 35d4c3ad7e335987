"""Plain git notes: each becomes a finding about its commit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.items import (
    Item,
    Made,
    NothingToImportError,
    Reading,
    joined,
    key_of,
    prose,
    translated,
)
from agentgit.formats.json_input import MAX_ITEM_BYTES, decoded
from agentgit.git.commit_details import Commit, list_notes, note_writers, read_commits
from agentgit.git.objects import read_blobs
from agentgit.git.repo import Repo
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.times import stamp
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer


def notes_tip(repo: Repo, name: str) -> str:
    """The commit of a notes ref, named as `git notes --ref` takes it."""
    ref = name if name.startswith("refs/") else f"refs/notes/{name.removeprefix('notes/')}"
    if tip := repo.resolve(ref):
        return tip
    raise AgentGitError(f"there is no {ref} here; get it with `git fetch origin {ref}:{ref}`")


def read(workspace: Workspace, refs: Sequence[str]) -> Reading:
    repo = workspace.repo
    usual = repo.env.get("GIT_NOTES_REF") or repo.setting("core.notesref") or "commits"
    readings = []
    for tip in [notes_tip(repo, ref) for ref in refs or [usual]]:
        notes = list_notes(repo, tip)
        readings.append(Reading(len(notes), _items(workspace, tip, notes)))
    return joined(readings)


def _items(workspace: Workspace, tip: str, notes: dict[str, str]) -> Iterator[Item]:
    repo = workspace.repo
    writers = note_writers(repo, tip)
    commits = read_commits(repo, [tip, *writers.values()])
    contents = read_blobs(repo, list(notes.values()), MAX_ITEM_BYTES)
    for (target, blob), data in zip(notes.items(), contents, strict=True):
        written = commits[writers.get((target, blob), tip)]
        # Not the blob's id: a short note could be guessed from it, masked secret and all.
        key = key_of(target, str(written.time), str(len(data or b"")))
        yield Item(f"note on {target}", partial(_make, workspace, key, target, written, data), key)


def _make(workspace: Workspace, key: str, target: str, written: Commit, data: bytes | None) -> Made:
    note = decoded(data)
    if '"schema_version"' in note and '"authorship/' in note:  # it may hold prompts
        raise NothingToImportError("it is git-ai's; use `git agent import git-ai`")
    if not note.strip():
        raise NothingToImportError("it is empty")
    if len(note) > MAX_RECORD_BYTES:
        raise AgentGitError("it is over 1 MiB")
    entry = {"kind": "finding", "time": stamp(written.time), "commit": target, "run": key}
    entry |= {"author": written.author, "agent": Writer(written.author).agent, "runtime": "cli"}
    return Made(translated(workspace, "notes", key, [entry | prose(workspace, note)]))

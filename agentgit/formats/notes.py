"""Imports plain git notes. Each becomes a finding about its commit."""

from collections.abc import Iterator, Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import (
    Converted,
    Item,
    NothingToImportError,
    Source,
    join_sources,
    key_of,
)
from agentgit.formats.json_parsing import MAX_ITEM_BYTES, decode_text
from agentgit.formats.sanitize_imports import summary_and_detail, translated_entries
from agentgit.git.commit_details import Commit, list_notes, note_writers, read_commits
from agentgit.git.objects import read_blobs
from agentgit.git.repo import Repo
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import BlobId, CommitId
from agentgit.model.times import stamp
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer


def notes_tip(repo: Repo, name: str) -> CommitId:
    """Returns the commit of a notes ref, which is named as `git notes --ref` takes it."""
    ref = name if name.startswith("refs/") else f"refs/notes/{name.removeprefix('notes/')}"
    if tip := repo.resolve(ref):
        return tip
    raise AgentGitError(f"there is no {ref} here; get it with `git fetch origin {ref}:{ref}`")


def read(workspace: Workspace, refs: Sequence[str]) -> Source:
    repo = workspace.repo
    default = repo.env.get("GIT_NOTES_REF") or repo.setting("core.notesref") or "commits"
    sources = []
    for ref in refs or [default]:
        tip = notes_tip(repo, ref)
        notes = list_notes(repo, tip)
        sources.append(Source(len(notes), _items(workspace, tip, notes)))
    return join_sources(sources)


def _items(workspace: Workspace, tip: CommitId, notes: dict[CommitId, BlobId]) -> Iterator[Item]:
    repo = workspace.repo
    writers = note_writers(repo, tip)
    commits = read_commits(repo, [tip, *writers.values()])
    contents = read_blobs(repo, list(notes.values()), MAX_ITEM_BYTES)
    for (target, blob), data in zip(notes.items(), contents, strict=True):
        written_in = commits[writers.get((target, blob), tip)]
        # Not the blob's id: a short note could be guessed from it, masked secret and all.
        key = key_of(target, str(written_in.time), str(len(data or b"")))
        convert = partial(_convert, workspace, key, target, written_in, data)
        yield Item(f"note on {target}", convert, key)


def _convert(
    workspace: Workspace, key: str, target: CommitId, written_in: Commit, data: bytes | None
) -> Converted:
    note = decode_text(data)
    if '"schema_version"' in note and '"authorship/' in note:  # it may hold prompts
        raise NothingToImportError("it is git-ai's; use `git agent import git-ai`")
    if not note.strip():
        raise NothingToImportError("it is empty")
    if len(note) > MAX_RECORD_BYTES:
        raise AgentGitError("it is over 1 MiB")
    entry = {
        "kind": "finding",
        "time": stamp(written_in.time),
        "commit": target,
        "run": key,
        "author": written_in.author,
        "agent": Writer(written_in.author).agent,
        "runtime": "cli",
        **summary_and_detail(workspace, note),
    }
    return Converted(translated_entries(workspace, "notes", key, [entry]))

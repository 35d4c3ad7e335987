"""Imports git-ai's authorship logs (standard 3.0.0): line ranges by file and session, then JSON."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache, partial
from itertools import zip_longest
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import (
    Converted,
    Item,
    NothingToImportError,
    Source,
    join_sources,
    key_of,
)
from agentgit.formats.json_fields import repo_path, text_at, value_at
from agentgit.formats.json_parsing import MAX_ITEM_BYTES, MAX_VALUES, decode_text, parse_object
from agentgit.formats.line_claims import NO_COMMIT, NO_LINES, Claim, credit_claims
from agentgit.formats.notes import notes_tip
from agentgit.formats.packed_items import PackedConversion, packed, unpacked
from agentgit.formats.sanitize_imports import translated_entries, writer_fields
from agentgit.git.commit_details import Commit, list_notes, read_commits
from agentgit.git.objects import read_blob
from agentgit.model.ids import BlobId, CommitId
from agentgit.model.record import Json
from agentgit.system.workers import in_workers
from agentgit.workspace.workspace import Workspace

_BATCH = 100  # notes, for one worker. So few in all are not worth starting any
_MAX_RANGES = MAX_VALUES // 4
_DIVIDER = re.compile(r"(?m)^---\r?\n")
_RANGE = re.compile(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?")

_open_workspace = cache(Workspace)


class _Note(NamedTuple):
    target: CommitId
    key: str
    blob: BlobId
    commit: Commit | None  # None if the target is not in this clone


class _Attestation(NamedTuple):
    """One line of a log, which says who wrote some lines of a file."""

    path: str
    writer_key: str
    spans: list[range]  # zero-based


def read(workspace: Workspace, refs: Sequence[str], known_keys: Container[str] = ()) -> Source:
    """The items of `known_keys` will not be asked for, so no work is done ahead on them."""
    sources = []
    for ref in refs or ["ai"]:
        notes = list_notes(workspace.repo, notes_tip(workspace.repo, ref))
        sources.append(Source(len(notes), _items(workspace, notes, known_keys)))
    return join_sources(sources)


def _items(
    workspace: Workspace, blobs: dict[CommitId, BlobId], known_keys: Container[str]
) -> Iterator[Item]:
    """A note can take megabytes, so it is read only if it is new and its commit is here."""
    new = []
    for note in _notes(workspace, blobs):
        if note.commit and note.key not in known_keys:
            new.append((note.commit.time, note))
        else:
            yield _item(workspace, note)
    # Commits that are near in time share most of their text, which is then worked on once.
    notes = [note for _, note in sorted(new)]
    if len(notes) <= _BATCH:
        yield from (_item(workspace, note) for note in notes)
    else:
        yield from _items_from_workers(workspace, notes)


def _notes(workspace: Workspace, blobs: dict[CommitId, BlobId]) -> Iterator[_Note]:
    commits = read_commits(workspace.repo, blobs)
    for target, blob in blobs.items():
        yield _Note(target, key_of(target, blob), blob, commits.get(target))


def _item(workspace: Workspace, note: _Note) -> Item:
    return Item(f"note on {note.target}", partial(_convert, workspace, note), note.key)


def _items_from_workers(workspace: Workspace, notes: list[_Note]) -> Iterator[Item]:
    folder = workspace.repo.root or workspace.repo.git_dir
    batches = [notes[start : start + _BATCH] for start in range(0, len(notes), _BATCH)]
    requests = ((folder, {note.target: note.blob for note in batch}) for batch in batches)
    for batch, (_, results) in zip(batches, in_workers(convert_in_worker, requests), strict=True):
        for note, result in zip_longest(batch, results):
            item = _item(workspace, note)  # what a failed worker left is converted here
            yield item._replace(convert=partial(unpacked, workspace, result)) if result else item


def convert_in_worker(folder: str, blobs: dict[CommitId, BlobId]) -> Iterator[PackedConversion]:
    workspace = _open_workspace(folder)
    for note in _notes(workspace, blobs):
        yield packed(workspace, _item(workspace, note))


def _convert(workspace: Workspace, note: _Note) -> Converted:
    if note.commit is None:
        raise NothingToImportError(NO_COMMIT)
    claims = _parse_log(decode_text(read_blob(workspace.repo, note.blob, MAX_ITEM_BYTES)))
    if not claims:
        raise NothingToImportError(NO_LINES)
    entries, caveat = credit_claims(workspace, note.commit, claims)
    return Converted(translated_entries(workspace, "git-ai", note.key, entries), caveat)


def _parse_log(note: str) -> list[Claim]:
    """Returns each agent session's lines."""
    divider = _DIVIDER.search(note)
    if not divider:
        raise AgentGitError("it has no `---` line before its metadata")
    attestations = note[: divider.start()]
    metadata = parse_object(note[divider.end() :])
    version = text_at(metadata, "schema_version")
    if not version.startswith("authorship/3."):
        raise AgentGitError(f"its schema_version is {version[:30]!r}, not authorship/3")
    if attestations.count(",") + attestations.count("\n") > _MAX_RANGES:
        raise AgentGitError(f"it has over {_MAX_RANGES:,} ranges")
    claims: dict[str, Claim] = {}
    for path, writer_key, spans in _parse_attestations(attestations):
        # The key `human` is in use, though the standard lacks it.
        if writer_key.startswith("h_") or writer_key == "human":
            continue
        session = writer_key.partition("::")[0]
        if session not in claims:
            claims[session] = Claim(_writer(metadata, session), {})
        claims[session].spans.setdefault(repo_path(path), []).extend(spans)
    return list(claims.values())


def _parse_attestations(text: str) -> Iterator[_Attestation]:
    path = None
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        if line[0] not in " \t":
            path = line.rstrip().removeprefix('"').removesuffix('"')
            continue
        writer_key, _, ranges = line.strip().partition(" ")
        spans = [_parse_range(part) for part in ranges.split(",") if part]
        if path is None or not all(spans):
            raise AgentGitError(f"line {number} is not a key and line ranges under a file")
        yield _Attestation(path, writer_key, spans)


def _parse_range(text: str) -> range:
    """Reads `7` or `7-9` as a zero-based span. Anything else gives an empty one."""
    found = _RANGE.fullmatch(text.strip())
    if not found:
        return range(0)
    first, last = found.groups()
    return range(int(first) - 1, int(last or first))


def _writer(metadata: Json, session: str) -> Json:
    """Real logs name some sessions that their metadata does not describe."""
    section = "sessions" if session.startswith("s_") else "prompts"
    described = value_at(metadata, section, session)
    writer = writer_fields(
        tool=text_at(described, "agent_id", "tool"),
        session=text_at(described, "agent_id", "id") or session,
        model=text_at(described, "agent_id", "model"),
    )
    return writer | {"author": text_at(described, "human_author")}

"""Imports git-ai's authorship logs (standard 3.0.0): line ranges by file and session, then JSON."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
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
from agentgit.formats.sanitize_imports import translated_entries, writer_fields
from agentgit.git.commit_details import Commit, list_notes, read_commits
from agentgit.git.objects import read_blob
from agentgit.model.ids import BlobId, CommitId
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

_MAX_RANGES = MAX_VALUES // 4
_RANGE = re.compile(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?")


class _Attestation(NamedTuple):
    """One line of a log, which says who wrote some lines of a file."""

    path: str
    writer_key: str
    spans: list[range]  # zero-based


def read(workspace: Workspace, refs: Sequence[str]) -> Source:
    sources = []
    for ref in refs or ["ai"]:
        notes = list_notes(workspace.repo, notes_tip(workspace.repo, ref))
        sources.append(Source(len(notes), _items(workspace, notes)))
    return join_sources(sources)


def _items(workspace: Workspace, notes: dict[CommitId, BlobId]) -> Iterator[Item]:
    """A note can take megabytes, so it is read only if it is new and its commit is here."""
    commits = read_commits(workspace.repo, notes)
    # Commits that are near in time share most of their text, which is then worked on once.
    for target in sorted(notes, key=lambda name: commits[name].time if name in commits else 0):
        key = key_of(target, notes[target])
        convert = partial(_convert, workspace, key, commits.get(target), notes[target])
        yield Item(f"note on {target}", convert, key)


def _convert(workspace: Workspace, key: str, commit: Commit | None, note: BlobId) -> Converted:
    if commit is None:
        raise NothingToImportError(NO_COMMIT)
    claims = _parse_log(decode_text(read_blob(workspace.repo, note, MAX_ITEM_BYTES)))
    if not claims:
        raise NothingToImportError(NO_LINES)
    entries, caveat = credit_claims(workspace, commit, claims)
    return Converted(translated_entries(workspace, "git-ai", key, entries), caveat)


def _parse_log(note: str) -> list[Claim]:
    """Returns each agent session's lines."""
    attestations, divider, rest = f"\n{note}".replace("\r\n", "\n").partition("\n---\n")
    if not divider:
        raise AgentGitError("it has no `---` line before its metadata")
    metadata = parse_object(rest)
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
    for number, line in enumerate(text.split("\n")):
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

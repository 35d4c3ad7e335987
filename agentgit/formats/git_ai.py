"""git-ai's authorship logs (standard 3.0.0): line ranges by file and session, then JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.attribution import NO_COMMIT, NO_LINES, Claim, changes
from agentgit.formats.items import (
    Item,
    Made,
    NothingToImportError,
    Reading,
    inside_path,
    joined,
    key_of,
    member,
    text,
    translated,
    written_by,
)
from agentgit.formats.json_input import MAX_ITEM_BYTES, MAX_VALUES, decoded, load_object
from agentgit.formats.notes import notes_tip
from agentgit.git.commit_details import Commit, list_notes, read_commits
from agentgit.git.objects import read_blobs
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

_MAX_RANGES = MAX_VALUES // 4
_RANGE = re.compile(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?")


def read(workspace: Workspace, refs: Sequence[str]) -> Reading:
    repo = workspace.repo
    notes = [list_notes(repo, notes_tip(repo, ref)) for ref in refs or ["ai"]]
    return joined([Reading(len(each), _items(workspace, each)) for each in notes])


def _items(workspace: Workspace, notes: dict[str, str]) -> Iterator[Item]:
    commits = read_commits(workspace.repo, notes)

    def make(key: str, commit: Commit | None, data: bytes | None) -> Made:
        if not (claims := parse_log(decoded(data))):
            raise NothingToImportError(NO_LINES)
        if commit is None:
            raise NothingToImportError(NO_COMMIT)
        entries, caveat = changes(workspace, commit, claims)
        return Made(translated(workspace, "git-ai", key, entries), caveat)

    contents = read_blobs(workspace.repo, list(notes.values()), MAX_ITEM_BYTES)
    for (target, blob), data in zip(notes.items(), contents, strict=True):
        key = key_of(target, blob)
        yield Item(f"note on {target}", partial(make, key, commits.get(target), data), key)


def parse_log(note: str) -> list[Claim]:
    """Each agent session's lines. Real logs name some sessions that they do not describe."""
    attested, divider, rest = f"\n{note}".replace("\r\n", "\n").partition("\n---\n")
    if not divider:
        raise AgentGitError("it has no `---` line before its metadata")
    metadata = load_object(rest)
    if not (version := text(metadata, "schema_version")).startswith("authorship/3."):
        raise AgentGitError(f"its schema_version is {version[:30]!r}, not authorship/3")
    if attested.count(",") + attested.count("\n") > _MAX_RANGES:
        raise AgentGitError(f"it has over {_MAX_RANGES:,} ranges")
    claims: dict[str, Claim] = {}
    for path, name, spans in _attestations(attested):
        if name.startswith("h_") or name == "human":  # the latter is in use, though not standard
            continue
        session = name.partition("::")[0]
        about = member(metadata, "sessions" if name.startswith("s_") else "prompts", session)
        if session not in claims:
            claims[session] = Claim(_writer(session, about), {})
        claims[session].spans.setdefault(inside_path(path), []).extend(spans)
    return list(claims.values())


def _attestations(attested: str) -> Iterator[tuple[str, str, list[range]]]:
    path = None
    for number, line in enumerate(attested.split("\n")):
        if not line.strip():
            continue
        if line[0] not in " \t":
            path = line.rstrip().removeprefix('"').removesuffix('"')
            continue
        name, _, numbers = line.strip().partition(" ")
        found = [_RANGE.fullmatch(part.strip()) for part in numbers.split(",") if part]
        spans = [range(int(m[1]) - 1, int(m[2] or m[1])) for m in found if m]
        if path is None or len(spans) < len(found) or not all(spans):
            raise AgentGitError(f"line {number} is not a key and line ranges under a file")
        yield path, name, spans


def _writer(session: str, about: object) -> Json:
    tool, own_id, model = (text(about, "agent_id", name) for name in ("tool", "id", "model"))
    return written_by(tool, own_id or session, model) | {"author": text(about, "human_author")}

"""Imports Tempyr's journals: JSON Lines, in one commit a session, or in a file while it is open."""

import glob
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from agentgit.anchors.create import unmeasured_anchor
from agentgit.errors import AgentGitError
from agentgit.formats.import_items import (
    Converted,
    Item,
    Source,
    join_sources,
    key_of,
    refused_item,
)
from agentgit.formats.json_fields import repo_path, text_at, texts_at, utc_time
from agentgit.formats.json_input import read_files, read_objects
from agentgit.formats.json_parsing import MAX_ITEM_BYTES
from agentgit.formats.sanitize_imports import summary_and_detail, translated_entries, writer_fields
from agentgit.git.objects import read_blobs
from agentgit.model.kinds import KINDS, Field, kind_name
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

_ARCHIVE = "refs/tempyr/journals/archive"
_ENTRIES_IN_A_SESSION = 10  # a guess, for showing progress
_NO_LINES = "it was imported, and its source names no lines"
_TEXT_FIELDS = ("chosen", "rationale", "approach", "failure_mode", "next_to_try", "branch")
_CHOICE_FIELDS = ("polarity", "confidence", "severity")
_LIST_FIELDS = ("tags", "alternatives", "references")
_BOOLEAN_FIELDS = ("reversible", "passed", "build_ok", "final", "provisional")
_COMMIT_FIELDS = {"head": "head", "commit_sha": "commit"}  # Tempyr's name, and agentgit's
_SEVERITIES = {"info": "low", "warn": "medium"}


def read(workspace: Workspace, files: Sequence[str]) -> Source:
    if files:
        return read_files(files, partial(_item, workspace))
    repo = workspace.repo
    refs = repo.refs(_ARCHIVE)
    open_files = _open_files(workspace)
    if not refs and not open_files:
        raise AgentGitError(
            "there is no Tempyr journal here; get them with "
            "`git fetch origin 'refs/tempyr/*:refs/tempyr/*'`"
        )
    archived = Source(_ENTRIES_IN_A_SESSION * len(refs), _archived_items(workspace, refs))
    return join_sources([archived, read_files(open_files, partial(_item, workspace))])


def has_journals(workspace: Workspace) -> bool:
    return bool(workspace.repo.refs(_ARCHIVE) or _open_files(workspace))


def _open_files(workspace: Workspace) -> list[str]:
    folder = os.path.join(workspace.repo.common_dir, "tempyr", "journals", "open")
    return sorted(glob.glob(os.path.join(glob.escape(folder), "*.jsonl")))


def _archived_items(workspace: Workspace, refs: Mapping[str, str]) -> Iterator[Item]:
    names = [f"{commit}:entries.jsonl" for commit in refs.values()]
    for ref, data in zip(refs, read_blobs(workspace.repo, names, MAX_ITEM_BYTES), strict=True):
        if data is None:
            yield refused_item(ref, AgentGitError("its entries.jsonl is missing, or over 32 MiB"))
        else:
            yield from read_objects(ref, io.BytesIO(data), partial(_item, workspace)).items


def _item(workspace: Workspace, name: str, given: Json) -> Item:
    key = ""
    if entry_id := text_at(given, "id"):
        key = key_of(entry_id, text_at(given, "session_id"))
    return Item(name, partial(_convert, workspace, key, given), key)


def _convert(workspace: Workspace, key: str, given: Json) -> Converted:
    kind = kind_name(text_at(given, "kind"))
    session = text_at(given, "session_id")
    if str(given.get("v", 1)) not in ("1", "1.0"):
        raise AgentGitError("its v is not 1, the only version of Tempyr's that is known here")
    if kind not in KINDS:
        raise AgentGitError("its kind is not one of Tempyr's eight")
    for name in ("summary", "session_id"):
        if not text_at(given, name):
            raise AgentGitError(f"it has no {name}")
    entry: Json = {"kind": kind, "time": utc_time(given.get("ts"), "ts"), "run": key_of(session)}
    entry |= writer_fields(text_at(given, "agent"), session)
    text = text_at(given, "summary") + "\n" + text_at(given, "detail")
    entry |= summary_and_detail(workspace, text)
    entry |= _optional_fields(given)
    paths = dict.fromkeys(repo_path(file) for file in texts_at(given, "files"))
    entry["anchors"] = [unmeasured_anchor(path, _NO_LINES) for path in paths if path]
    caveat = "" if all(paths) else "it names a file outside the repository"
    return Converted(translated_entries(workspace, "tempyr", key, [entry]), caveat)


def _optional_fields(given: Json) -> Json:
    fields: Json = {}
    for name in _TEXT_FIELDS:
        fields[name] = text_at(given, name)
    for name in _CHOICE_FIELDS:
        fields[name] = text_at(given, name).lower()
    for name in _LIST_FIELDS:
        fields[name] = texts_at(given, name)
    for name in _BOOLEAN_FIELDS:
        if given.get(name) is not None:
            fields[name] = _boolean(name, given[name])
    for their_name, our_name in _COMMIT_FIELDS.items():
        commit = text_at(given, their_name).lower()
        if re.fullmatch("[0-9a-f]{7,64}", commit):
            fields[our_name] = commit
    fields["severity"] = _SEVERITIES.get(fields["severity"], fields["severity"])
    return fields


def _boolean(name: str, value: object) -> object:
    try:
        return Field(name, "", boolean=True).read(value)
    except ValueError:
        raise AgentGitError(f"its {name} is not true or false") from None

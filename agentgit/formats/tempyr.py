"""Tempyr's journals: JSON Lines in one commit a session, or in a file while it is open."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from glob import escape, glob

from agentgit.anchors.create import unmeasured_anchor
from agentgit.errors import AgentGitError
from agentgit.formats.items import (
    Item,
    Made,
    Reading,
    inside_path,
    instant,
    joined,
    key_of,
    prose,
    refused,
    text,
    texts,
    translated,
    written_by,
)
from agentgit.formats.json_input import MAX_ITEM_BYTES, Translate, read_files, read_objects
from agentgit.git.objects import read_blobs
from agentgit.model.kinds import KINDS, Field, kind_name
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

ARCHIVE = "refs/tempyr/journals/archive"
NO_LINES = "it was imported, and its source names no lines"
_TEXTS = ("chosen", "rationale", "approach", "failure_mode", "next_to_try", "branch")
_WORDS = ("polarity", "confidence", "severity")
_LISTS = ("tags", "alternatives", "references")
_FLAGS = ("reversible", "passed", "build_ok", "final", "provisional")
_SEVERITIES = {"info": "low", "warn": "medium"}


def read(workspace: Workspace, files: Sequence[str]) -> Reading:
    def translate(name: str, entry: Json) -> Item:
        key = key_of(text(entry, "id"), text(entry, "session_id")) if text(entry, "id") else ""
        return Item(name, partial(_make, workspace, key, entry), key)

    repo = workspace.repo
    refs = {} if files else repo.refs(ARCHIVE)
    still_open = os.path.join(escape(repo.common_dir), "tempyr", "journals", "open", "*.jsonl")
    if not (files := files or sorted(glob(still_open))) and not refs:
        raise AgentGitError(
            "there is no Tempyr journal here; get them with "
            "`git fetch origin 'refs/tempyr/*:refs/tempyr/*'`"
        )
    archived = Reading(10 * len(refs), _archived(workspace, refs, translate))
    return joined([archived, read_files(files, translate)])


def _archived(workspace: Workspace, refs: dict[str, str], translate: Translate) -> Iterator[Item]:
    names = [f"{commit}:entries.jsonl" for commit in refs.values()]
    for ref, data in zip(refs, read_blobs(workspace.repo, names, MAX_ITEM_BYTES), strict=True):
        if data is None:
            yield refused(ref, AgentGitError("its entries.jsonl is missing, or over 32 MiB"))
        else:
            yield from read_objects(ref, io.BytesIO(data), translate).items


def _make(workspace: Workspace, key: str, given: Json) -> Made:
    kind, session = kind_name(text(given, "kind")), text(given, "session_id")
    if str(given.get("v", 1)) not in ("1", "1.0"):
        raise AgentGitError("its v is not 1, the only version of Tempyr's that is known here")
    if kind not in KINDS:
        raise AgentGitError("its kind is not one of Tempyr's eight")
    if missing := [name for name in ("summary", "session_id") if not text(given, name)]:
        raise AgentGitError(f"it has no {missing[0]}")
    entry: Json = {"kind": kind, "time": instant(given.get("ts"), "ts"), "run": key_of(session)}
    entry |= written_by(text(given, "agent"), session)
    entry |= prose(workspace, text(given, "summary") + "\n" + text(given, "detail"))
    entry |= {name: text(given, name) for name in _TEXTS}
    entry |= {name: text(given, name).lower() for name in _WORDS}
    entry |= {name: texts(given, name) for name in _LISTS}
    entry |= {name: _flag(name, given[name]) for name in _FLAGS if given.get(name) is not None}
    entry["severity"] = _SEVERITIES.get(entry["severity"], entry["severity"])
    for ours, theirs in (("head", "head"), ("commit", "commit_sha")):
        if re.fullmatch("[0-9a-f]{7,64}", commit := text(given, theirs).lower()):
            entry[ours] = commit
    paths = dict.fromkeys(map(inside_path, texts(given, "files")))
    entry["anchors"] = [unmeasured_anchor(path, NO_LINES) for path in paths if path]
    caveat = "it names a file outside the repository" if "" in paths else ""
    return Made(translated(workspace, "tempyr", key, [entry]), caveat)


def _flag(name: str, value: object) -> object:
    try:
        return Field(name, "", boolean=True).read(value)
    except ValueError:
        raise AgentGitError(f"its {name} is not true or false") from None

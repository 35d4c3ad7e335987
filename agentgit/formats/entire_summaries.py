"""Turns the summary of an Entire checkpoint into entries, and corrects those of older imports."""

from datetime import datetime
from typing import NamedTuple

from agentgit.anchors.create import unmeasured_anchor
from agentgit.errors import AgentGitError
from agentgit.formats.entire_findings import lines_meant
from agentgit.formats.import_items import NothingToImportError
from agentgit.formats.json_fields import (
    line_number,
    list_at,
    repo_path,
    text_at,
    texts_at,
    utc_time,
)
from agentgit.formats.line_claims import anchorer_for, text_lines
from agentgit.formats.sanitize_imports import summary_and_detail
from agentgit.git.commit_details import Commit
from agentgit.index.import_queries import imported_records
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id, replacements
from agentgit.model.record import Json, Record
from agentgit.workspace.workspace import Workspace

MAX_STATEMENTS = 1000  # in one summary
# Marks a finding whose place was checked against the code. The first release did not check.
_CHECKED = "place_checked"
_UNPLACED = "it was imported, and nothing shows which lines it is about"
_CLOCK_SLACK_S = 60
# Where a summary holds text, and the fields of the entries that the text becomes.
_SECTIONS: dict[tuple[str, ...], Json] = {
    ("intent",): {"kind": "plan"},
    ("learnings", "repo"): {"kind": "finding", "tags": ["repo"]},
    ("learnings", "workflow"): {"kind": "finding", "tags": ["workflow"]},
    ("friction",): {"kind": "finding", "tags": ["friction"]},
    ("open_items",): {"kind": "risk", "tags": ["open-item"]},
    ("outcome",): {"kind": "outcome"},  # Entire does not say whether it passed
}


class _Statement(NamedTuple):
    """One statement in a summary, which becomes one entry."""

    text: str
    fields: Json


class _Version(NamedTuple):
    """The commit in whose files a summary's findings are sought."""

    commit: Commit
    is_original: bool  # false for a later copy, such as a rebase makes, whose lines have moved


def summary_entries(
    workspace: Workspace, metadata: Json, writer: Json, commit: Commit | None
) -> list[Json]:
    created = utc_time(metadata.get("created_at"), "created_at")
    common = dict(writer)
    version = None
    if commit:
        common |= {"author": commit.author, "commit": commit.id, "head": commit.id}
        latest = datetime.fromisoformat(created).timestamp() + _CLOCK_SLACK_S
        version = _Version(commit, is_original=commit.time <= latest)
    statements = _statements(workspace, metadata["summary"], version)
    if not statements:
        raise NothingToImportError("it is empty")
    entries = []
    for number, statement in enumerate(statements):
        entry = common | statement.fields | summary_and_detail(workspace, statement.text)
        entry["time"] = f"{created[:19]}.{number:06}Z"  # a microsecond apart, to keep the order
        entries.append(entry)
    return entries


def unchecked_findings(index: Index) -> dict[str, list[Record]]:
    """Returns, by their summary's key, the findings that stand at line numbers taken on trust.

    Those that were forgotten, superseded or retired are left as they are.
    """
    keys = {found.id: found.import_key for found in imported_records(index, "entire", "finding")}
    ended = replacements(index, keys)
    unchecked: dict[str, list[Record]] = {}
    for record in records_by_id(index, keys.keys() - ended.keys()):
        if _CHECKED not in record.fields and any(anchor.lines for anchor in record.anchors):
            unchecked.setdefault(keys[record.id], []).append(record)
    return unchecked


def corrections(entries: list[Json], unchecked: list[Record]) -> list[Json]:
    """Returns a successor for each unchecked finding, from the entries that its summary now gives.

    If the summary was since rewritten without it, the finding keeps its text and loses its lines.
    """
    checked = {
        (entry["summary"], entry["anchors"][0]["path"]): entry
        for entry in entries
        if entry.get("anchors")
    }
    successors = []
    for record in unchecked:
        path = record.paths[0]
        unplaced = record.fields | {"anchors": [unmeasured_anchor(path, _UNPLACED)], _CHECKED: True}
        successor = checked.get((record.summary, path), unplaced)
        successors.append(successor | {"links": {"supersedes": [record.id]}})
    return successors


def _statements(
    workspace: Workspace, summary: object, version: _Version | None
) -> list[_Statement]:
    """Returns the statements of a summary, with its outcome last."""
    statements = []
    for keys, fields in _SECTIONS.items():
        statements += [_Statement(text, fields) for text in texts_at(summary, *keys)]
    about_code = list_at(summary, "learnings", "code")
    learnings = [learning for learning in about_code if text_at(learning, "finding")]
    if len(statements) + len(learnings) > MAX_STATEMENTS:
        raise AgentGitError(f"its summary has over {MAX_STATEMENTS} statements")
    for learning in learnings:
        anchors = _anchors(workspace, learning, version)
        fields = {"kind": "finding", "anchors": anchors, _CHECKED: True}
        statements.append(_Statement(text_at(learning, "finding"), fields))
    return sorted(statements, key=lambda statement: statement.fields["kind"] == "outcome")


def _anchors(workspace: Workspace, learning: Json, version: _Version | None) -> list[Json]:
    path = repo_path(text_at(learning, "path"))
    if not path:
        return []
    if version:
        numbered = _numbered_lines(learning) if version.is_original else range(0)
        if lines := text_lines(workspace.repo, f"{version.commit.id}:{path}"):
            span = lines_meant(path, lines, text_at(learning, "finding"), numbered)
            if span and (anchor := anchorer_for(workspace, path, tuple(lines)).span(span)):
                return [anchor]
    return [unmeasured_anchor(path, _UNPLACED)]


def _numbered_lines(learning: Json) -> range:
    first = line_number(learning.get("line"))
    if not first:
        return range(0)
    return range(first - 1, line_number(learning.get("end_line")) or first)

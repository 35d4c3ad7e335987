"""Turning stored files into the rows of the index.

Rows are plain tuples in the order of `schema.TABLES`, since they pass between processes.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile
from agentgit.index.schema import DERIVED, OURS, sortable
from agentgit.model.anchor import search_keys
from agentgit.model.encoding import MalformedRecordError, encode
from agentgit.model.ids import printable, session_slug
from agentgit.model.record import NODE_KINDS, Record, TombstoneRecord
from agentgit.store.record_files import Incoming, read_contents, read_record
from agentgit.store.refs import DEBRIEFS

Files = list[TreeFile]
Row = tuple[object, ...]
Tables = dict[str, list[Row]]  # a record's number comes first in `entries`, and last elsewhere
Piece = tuple[int, Tables]  # how many files it covers, and their rows

_TABLES = ("entries", "tags", "paths", "marks", "links", "skipped")
_PIECE_BYTES = 250_000
# The commit, debrief or run that a record names is looked up as a link's target is.
_NAMING_FIELDS = ("commit", "source", "follows")
# So is what a node of the planning graph is found by. An edit may give it a new name.
_NODE_KEYS = ("name", "type", "origin")
_NODE_KINDS = frozenset((*NODE_KINDS, "edit"))

_open_repo = cache(Repo)


def rows_of(
    repo: Repo, stream: str, files: Files, first: int, origin: str = OURS
) -> Iterator[Piece]:
    """The rows of `files`, whose records are numbered from `first`, a piece at a time."""
    tables = _empty_tables()
    count = 0
    size = 0
    contents = read_contents(repo, [blob for _, blob in files])
    for number, ((path, blob), data) in enumerate(zip(files, contents, strict=True), first):
        try:
            record = read_record(stream, path, data)
        except MalformedRecordError as problem:
            tables["skipped"].append((stream, printable(path), str(problem)))
        else:
            # A journal entry's path follows from its time and id, so it is not kept.
            kept_path = printable(path) if stream == DEBRIEFS else ""
            stored = (origin, stream, kept_path, blob, data)
            tables["entries"].append((number, *_columns(record), *stored))
            _add_lookups(tables, number, record)
        count += 1
        size += len(data or b"")
        if size > _PIECE_BYTES:
            yield count, tables
            tables = _empty_tables()
            count = 0
            size = 0
    if count:
        yield count, tables


def rows_in_worker(git_dir: str, stream: str, files: Files, first: int) -> Iterator[Piece]:
    """As `rows_of`, in a worker process, which has yet to open the repository."""
    return rows_of(_open_repo(git_dir), stream, files, first)


def derived_rows(records: Iterable[Record], first: int) -> Tables:
    """The rows of records that were learnt from history, and so lie in no stream and no blob."""
    tables = _empty_tables()
    for number, record in enumerate(records, first):
        stored = (DERIVED, "", "", "", encode(record.fields))
        tables["entries"].append((number, *_columns(record), *stored))
        _add_lookups(tables, number, record)
    return tables


def foreign_rows(incoming: Iterable[Incoming]) -> Tables:
    """The rows of records from elsewhere, for an index of their own."""
    tables = _empty_tables()
    for number, (stream, path, data, record) in enumerate(incoming, 1):
        stored = (printable(record.foreign), stream, printable(path), "", data)
        tables["entries"].append((number, *_columns(record), *stored))
        _add_lookups(tables, number, record)
    return tables


def _empty_tables() -> Tables:
    return {name: [] for name in _TABLES}


def _columns(record: Record) -> Row:
    """The columns of `entries` from `id` to `task`."""
    return (
        record.id,
        record.kind,
        sortable(record.time),
        record.agent,
        record.author,
        session_slug(record.session or "none"),
        record.run,
        record.branch,
        record.task,
    )


def _add_lookups(tables: Tables, number: int, record: Record) -> None:
    """Add the rows by which a record is found: its tags, files, lines and links."""
    fields = record.fields
    for tag in record.tags:
        tables["tags"].append((tag, number))
    for anchor in fields.get("anchors", ()):  # as stored, since parsing each would slow the load
        tables["paths"].append((anchor["path"], record.kind, number))
        for key in search_keys(anchor):
            tables["marks"].append((key, number))
    for relation, targets in record.links.items():
        if relation != "forgets" or isinstance(record, TombstoneRecord):
            tables["links"] += [(target, relation, number) for target in targets]
    for name in _NAMING_FIELDS:
        if name in fields:
            tables["links"].append((fields[name], name, number))
    if record.kind in _NODE_KINDS:
        for name in _NODE_KEYS:
            if value := record.field_text(name):
                tables["links"].append((value, name, number))

"""Turning stored files into the rows of the index."""

from __future__ import annotations

from functools import cache

from agentgit.git.repo import Repo
from agentgit.index.schema import sortable
from agentgit.model.anchor import search_keys
from agentgit.model.encoding import MalformedRecordError
from agentgit.model.ids import printable, session_slug
from agentgit.model.record import Record
from agentgit.store.refs import DEBRIEFS
from agentgit.store.union import read_contents, read_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

Files = list[tuple[str, str]]  # paths and blob ids
Row = tuple[object, ...]
Tables = dict[str, list[Row]]  # `n` comes first in `entries`, and last elsewhere

_TABLES = ("entries", "tags", "paths", "marks", "links", "skipped")
_PIECE_BYTES = 250_000
# The commit, debrief or run that a record names is looked up as a link's target is.
_NAMING_FIELDS = ("commit", "source", "follows")


def rows_of(repo: Repo, stream: str, files: Files, first: int) -> Iterator[tuple[int, Tables]]:
    """The rows of `files`, numbered from `first`, in pieces. Each says how many files it covers."""
    tables: Tables = {name: [] for name in _TABLES}
    count = size = 0
    contents = read_contents(repo, [blob for _, blob in files])
    for n, ((path, blob), data) in enumerate(zip(files, contents, strict=True), first):
        try:
            record = read_record(stream, path, data)
        except MalformedRecordError as problem:
            tables["skipped"].append((stream, printable(path), str(problem)))
        else:
            place = printable(path) if stream == DEBRIEFS else ""  # an entry implies its own
            _add(tables, n, record, (stream, place, blob, data))
        count, size = count + 1, size + len(data or b"")
        if size > _PIECE_BYTES:
            yield count, tables
            tables, count, size = {name: [] for name in _TABLES}, 0, 0
    if count:
        yield count, tables


def rows_in_worker(
    git_dir: str, stream: str, files: Files, first: int
) -> Iterator[tuple[int, Tables]]:
    return rows_of(_open(git_dir), stream, files, first)


_open = cache(Repo)


def _add(tables: Tables, n: int, record: Record, stored: Row) -> None:
    fields = record.fields
    get, kind = fields.get, fields["kind"]
    slug = session_slug(get("session") or "none")
    who = (get("agent", ""), get("author", ""), slug, get("run", ""))
    where = (get("branch", ""), get("task", ""))
    tables["entries"].append((n, record.id, kind, sortable(fields["time"]), *who, *where, *stored))
    for tag in get("tags", ()):
        tables["tags"].append((tag, n))
    for anchor in get("anchors", ()):
        tables["paths"].append((anchor["path"], kind, n))
        for key in search_keys(anchor):
            tables["marks"].append((key, n))
    if "links" in fields:
        for relation, targets in fields["links"].items():
            if relation != "forgets" or kind == "tombstone":
                tables["links"] += [(target, relation, n) for target in targets]
    for name in _NAMING_FIELDS:
        if name in fields:
            tables["links"].append((fields[name], name, n))

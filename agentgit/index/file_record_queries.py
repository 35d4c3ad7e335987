"""Quick questions that a client's hook asks before it looks for a file's records."""

from collections.abc import Iterable

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each
from agentgit.model.ids import RepoPath


def count_of_kinds(index: Index, kinds: Iterable[str]) -> int:
    sql = f"SELECT count(*) FROM entries WHERE kind IN {EACH}"
    return int(index.query(sql, [each(kinds)])[0][0])


def has_anchors_on(index: Index, path: RepoPath, line_keys: Iterable[str]) -> bool:
    """Tells whether any record is anchored in this file, or on one of these lines anywhere."""
    sql = f"""SELECT EXISTS (SELECT 1 FROM paths WHERE path IN {EACH})
        OR EXISTS (SELECT 1 FROM marks WHERE key IN {EACH})"""
    return bool(index.query(sql, [each([path]), each(line_keys)])[0][0])
